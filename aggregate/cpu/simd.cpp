#include "aggregate/cpu/simd.h"

#include <array>

#include "aggregate/cpu/row_tasks.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, line_columns>;
using Vector = hn::Vec<Floats>;
constexpr Count lanes = hn::MaxLanes(Floats());

// Edges ahead, across the ends of rows: most rows are too short to hide a miss on their own.
constexpr Count prefetch_distance = 16;

template <Count width, bool weighted, bool scaled>
class RowSummer {
 public:
  RowSummer(const Aggregation& job, const RowTask& task)
      : sources_(job.adjacency->entries.data()),
        last_edge_(job.adjacency->size() - 1),
        input_(task.input.data),
        weights_(job.edge_weights.data()),
        scales_(job.source_scale.data()) {}

  HWY_INLINE void sum(Count edge, Count end, float scale, bool accumulate, float* output) const {
    std::array<Sums, chains> sums;
    for (Sums& chain : sums) chain.fill(hn::Zero(Floats()));
    for (; edge + chains <= end; edge += chains) {
#pragma GCC unroll 4
      for (Count chain = 0; chain < chains; ++chain) add(edge + chain, sums[chain]);
    }
    for (; edge < end; ++edge) add(edge, sums[0]);

    const Vector factor = hn::Set(Floats(), scale);
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      Vector total = sums[0][at];
#pragma GCC unroll 4
      for (Count chain = 1; chain < chains; ++chain) total = hn::Add(total, sums[chain][at]);
      float* place = output + at * lanes;
      const Vector before = accumulate ? hn::Load(Floats(), place) : hn::Zero(Floats());
      hn::Store(hn::MulAdd(total, factor, before), Floats(), place);
    }
  }

 private:
  static constexpr Count vectors = width / lanes;
  // Narrow rows keep several sums, since one would wait on the latency of its own additions.
  static constexpr Count chains = std::clamp<Count>(8 / vectors, 1, 4);
  using Sums = std::array<Vector, vectors>;

  HWY_INLINE void add(Count edge, Sums& sums) const {
    const float* ahead = input_ + sources_[std::min(edge + prefetch_distance, last_edge_)] * width;
#pragma GCC unroll 4
    for (Count line = 0; line < width; line += line_columns) __builtin_prefetch(ahead + line);

    const Count source = sources_[edge];
    const float* row = input_ + source * width;
    const Vector weight =
        hn::Set(Floats(), (weighted ? weights_[edge] : 1.0F) * (scaled ? scales_[source] : 1.0F));
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      const Vector values = hn::Load(Floats(), row + at * lanes);
      sums[at] =
          weighted || scaled ? hn::MulAdd(values, weight, sums[at]) : hn::Add(values, sums[at]);
    }
  }

  const LocalId* sources_;
  Count last_edge_;
  const float* input_;
  const float* weights_;
  const float* scales_;
};

template <Count width, bool weighted, bool scaled>
void sum_rows(const Aggregation& job, const RowTask& task) {
  const RowSummer<width, weighted, scaled> summer(job, task);
  const Count* offsets = job.adjacency->offsets.data();
  for (Count row = task.first_row; row < task.end_row; ++row) {
    const float scale = job.destination_scale.empty() ? 1 : job.destination_scale[row];
    const Count end = offsets[scale == 0 ? row : row + 1];
    if (job.accumulate && end == offsets[row]) continue;
    summer.sum(offsets[row], end, scale, job.accumulate, task.output.row(row));
  }
}

template <bool weighted, bool scaled>
void sum_rows_of_any_width(const Aggregation& job, const RowTask& task) {
  constexpr std::array by_width{sum_rows<16, weighted, scaled>, sum_rows<32, weighted, scaled>,
                                sum_rows<48, weighted, scaled>, sum_rows<64, weighted, scaled>};
  by_width[task.output.width / line_columns - 1](job, task);
}

void run_task(const Aggregation& job, const RowTask& task) {
  constexpr std::array by_factors{
      sum_rows_of_any_width<false, false>, sum_rows_of_any_width<false, true>,
      sum_rows_of_any_width<true, false>, sum_rows_of_any_width<true, true>};
  by_factors[(job.edge_weights.empty() ? 0 : 2) + (job.source_scale.empty() ? 0 : 1)](job, task);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(run_task);

void aggregate_simd(const Aggregation& job) {
  run_row_tasks(job, [&](const RowTask& task) { HWY_DYNAMIC_DISPATCH(run_task)(job, task); });
}

}  // namespace halognn
#endif
