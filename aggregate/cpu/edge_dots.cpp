#include "aggregate/cpu/edge_dots.h"

#include <array>

#include "base/shared_tasks.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/edge_dots.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// The first slab sets the dots, and the others add to them.
template <class Entry, Count width>
void add_dots(const Csr& edges, Slab sources, Slab destinations, float* dots, Count first,
              Count end) {
  constexpr Count edges_ahead = 24;
  constexpr Count line_entries = 64 / sizeof(Entry);
  const Entry* all = sources.row<Entry>(0);
  const LocalId* ends = edges.entries.data();
  const Count last_edge = edges.size() - 1;
  for (Count row = first; row < end; ++row) {
    const Entry* own = destinations.row<Entry>(row);
    for (Count edge = edges.offsets[row]; edge < edges.offsets[row + 1]; ++edge) {
      const Entry* ahead = all + Count{ends[std::min(edge + edges_ahead, last_edge)]} * width;
#pragma GCC unroll 4
      for (Count at = 0; at < width; at += line_entries) __builtin_prefetch(ahead + at);
      const Entry* other = all + Count{ends[edge]} * width;
      Vector sums = hn::Zero(Floats());
#pragma GCC unroll 16
      for (Count at = 0; at < width; at += lanes)
        sums = hn::MulAdd(load(own + at), load(other + at), sums);
      const float dot = hn::GetLane(hn::SumOfLanes(Floats(), sums));
      dots[edge] = sources.first_column == 0 ? dot : dots[edge] + dot;
    }
  }
}

template <class Entry>
constexpr std::array dots_by_width{add_dots<Entry, 16>, add_dots<Entry, 32>, add_dots<Entry, 48>,
                                   add_dots<Entry, 64>};

void add_slab_dots(const Csr& edges, Slab sources, Slab destinations, float* dots, Count first,
                   Count end) {
  const auto& by_width =
      sources.precision == Precision::fp32 ? dots_by_width<float> : dots_by_width<Bf16>;
  by_width[sources.width / line_columns - 1](edges, sources, destinations, dots, first, end);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(add_slab_dots);

void find_edge_dots(const Csr& edges, const SlabMatrix& sources, const SlabMatrix& destinations,
                    std::span<float> dots) {
  constexpr Count task_rows = 512;
  for (Count slab = 0; slab < sources.slab_count(); ++slab) {
    share_rows(edges.rows(), task_rows, [&](Count first, Count end) {
      HWY_DYNAMIC_DISPATCH(add_slab_dots)
      (edges, sources.slab(slab), destinations.slab(slab), dots.data(), first, end);
    });
  }
}

}  // namespace halognn
#endif
