#include "aggregate/cpu/score_slabs.h"

#include <array>
#include <numeric>

#include "base/shared_tasks.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/score_slabs.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// What each column of one slab has. The padding has zeros, and the last head.
struct SlabColumns {
  SlabColumns(const SlabScoreWalk& walk, Count slab)
      : first(slab * slab_columns),
        count(walk.sources.columns_in(slab)),
        run(walk.sources.columns / walk.heads) {
    std::copy_n(&walk.vectors[first], count, vectors.begin());
    for (Count at = 0; at < slab_columns; ++at)
      heads[at] = narrow<std::int32_t>((first + std::min(at, count - 1)) / run);
  }

  Count first;
  Count count;
  Count run;
  HWY_ALIGN std::array<float, slab_columns> vectors{};
  HWY_ALIGN std::array<std::int32_t, slab_columns> heads{};
};

// As score_term().
HWY_INLINE Vector terms_of(ScoreStep step, Vector ends, Vector vectors) {
  const Vector slopes = hn::IfThenElse(hn::Gt(ends, hn::Zero(Floats())), hn::Set(Floats(), 1),
                                       hn::Set(Floats(), attention_slope));
  if (step == ScoreStep::score) return hn::Mul(hn::Mul(slopes, ends), vectors);
  return hn::Mul(slopes, step == ScoreStep::vector_gradient ? ends : vectors);
}

// A head's first slab sets its score, and the others add to it.
template <class Entry>
HWY_INLINE void add_scores(const SlabColumns& columns, const Entry* own, const Entry* other,
                           float* scores) {
  HWY_ALIGN std::array<float, slab_columns> terms;
  Vector sums = hn::Zero(Floats());
  for (Count at = 0; at < columns.count; at += lanes) {
    const Vector part = terms_of(ScoreStep::score, hn::Add(load(own + at), load(other + at)),
                                 load(&columns.vectors[at]));
    store(part, &terms[at]);
    sums = hn::Add(sums, part);
  }
  const bool has_one_head = columns.heads.front() == columns.heads.back();
  for (Count head = columns.heads.front(); head <= columns.heads.back(); ++head) {
    const Count start = head * columns.run - columns.first;
    const float sum =
        has_one_head
            ? hn::GetLane(hn::SumOfLanes(Floats(), sums))
            : std::accumulate(terms.begin() + std::max<Count>(start, 0),
                              terms.begin() + std::min(start + columns.run, columns.count), 0.0F);
    scores[head] = start < 0 ? scores[head] + sum : sum;
  }
}

template <class Entry>
void walk_score_rows(const EdgeSet& edges, const SlabScoreWalk& walk, Count slab, Count first,
                     Count end) {
  const SlabColumns columns(walk, slab);
  const bool by_source = walk.by_source();
  const Slab own = (by_source ? walk.sources : walk.destinations).slab(slab);
  const Slab others = (by_source ? walk.destinations : walk.sources).slab(slab);
  const Csr& order = edges.in_order(by_source);
  const auto values_of = [&](Count at) {
    return &walk.edge_values[walk.heads *
                             (by_source ? edges.outgoing_edges[at] : edges.first_edge + at)];
  };
  for (Count row = first; row < end; ++row) {
    const Count start = order.offsets[row];
    const Count stop = order.offsets[row + 1];
    if (walk.step == ScoreStep::score) {
      for (Count at = start; at < stop; ++at)
        add_scores(columns, own.row<Entry>(row), others.row<Entry>(order.entries[at]),
                   values_of(at));
      continue;
    }
    Entry* result = walk.result.slab(slab).row<Entry>(row);
    for (Count column = 0; column < own.width; column += lanes) {
      const Vector own_end = load(own.row<Entry>(row) + column);
      const Vector vectors = load(&columns.vectors[column]);
      const auto heads = hn::Load(Ints(), &columns.heads[column]);
      const std::int32_t head = columns.heads[column];
      const bool has_one_head = head == columns.heads[column + lanes - 1];
      Vector total = walk.accumulate ? load(result + column) : hn::Zero(Floats());
      for (Count at = start; at < stop; ++at) {
        const Vector ends = hn::Add(own_end, load(others.row<Entry>(order.entries[at]) + column));
        const Vector gradient = has_one_head ? hn::Set(Floats(), values_of(at)[head])
                                             : hn::GatherIndex(Floats(), values_of(at), heads);
        total = hn::MulAdd(terms_of(walk.step, ends, vectors), gradient, total);
      }
      store(total, result + column);
    }
  }
}

void walk_score_slab(const EdgeSet& edges, const SlabScoreWalk& walk, Count slab, Count first,
                     Count end) {
  (walk.sources.precision == Precision::fp32
       ? walk_score_rows<float>
       : walk_score_rows<Bf16>)(edges, walk, slab, first, end);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(walk_score_slab);

void walk_scores(const EdgeSet& edges, const SlabScoreWalk& walk) {
  constexpr Count task_rows = 256;
  for (Count slab = 0; slab < walk.sources.slab_count(); ++slab) {
    share_rows(edges.in_order(walk.by_source()).rows(), task_rows, [&](Count first, Count end) {
      HWY_DYNAMIC_DISPATCH(walk_score_slab)(edges, walk, slab, first, end);
    });
  }
}

}  // namespace halognn
#endif
