#include "aggregate/cpu/simd.h"

#include <array>

#include "aggregate/cpu/row_tasks.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/simd.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

constexpr Count cache_line_bytes = 64;

// How a slab's row passes to and from registers.
template <class Entry, Count width>
struct RowFormat {
  using Tag = Floats;
  static constexpr Count vectors = width / lanes;

  static HWY_INLINE Vector read(const float* row, Count at) {
    return hn::Load(Tag(), row + at * lanes);
  }
  static HWY_INLINE void write(const std::array<Vector, vectors>& values, float* row, bool stream) {
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) store(values[at], row + at * lanes, stream);
  }
};

// A word holds an even and an odd column. They go to separate vectors, which needs no shuffle.
template <Count width>
struct RowFormat<Bf16, width> {
  using Tag = hn::CappedTag<float, width % 32 == 0 ? 16 : 8>;
  using Pairs = hn::RebindToUnsigned<Tag>;
  static constexpr Count pairs = hn::MaxLanes(Tag());
  static constexpr Count vectors = width / pairs;
  static constexpr std::uint32_t upper_half = 0xffff0000;

  static HWY_INLINE hn::Vec<Tag> read(const Bf16* row, Count at) {
    const auto words =
        hn::Load(Pairs(), reinterpret_cast<const std::uint32_t*>(row) + at / 2 * pairs);
    return hn::BitCast(Tag(), at % 2 == 0 ? hn::ShiftLeft<16>(words)
                                          : hn::And(words, hn::Set(Pairs(), upper_half)));
  }
  static HWY_INLINE void write(const std::array<hn::Vec<Tag>, vectors>& values, Bf16* row,
                               bool stream) {
#pragma GCC unroll 8
    for (Count at = 0; at < vectors; at += 2) {
      const auto even = hn::ShiftRight<16>(rounded_bits(Tag(), values[at]));
      const auto odd = hn::And(rounded_bits(Tag(), values[at + 1]), hn::Set(Pairs(), upper_half));
      store_vector(Pairs(), hn::Or(even, odd),
                   reinterpret_cast<std::uint32_t*>(row) + at / 2 * pairs, stream);
    }
  }
  static HWY_INLINE void write(const std::array<hn::Vec<Tag>, vectors>& values, float* row,
                               bool /*stream*/) {
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      std::array<float, pairs> columns;
      hn::StoreU(values[at], Tag(), columns.data());
      for (Count lane = 0; lane < pairs; ++lane)
        row[2 * (at / 2 * pairs + lane) + at % 2] = columns[lane];
    }
  }
};

template <class Entry, Count width, bool weighted, bool scaled>
class RowSummer {
 public:
  RowSummer(const Aggregation& job, const RowTask& task)
      : sources_(job.adjacency->entries.data()),
        last_edge_(job.adjacency->size() - 1),
        input_(task.input.row<Entry>(0)),
        output_(task.output),
        weights_(job.edge_weights.data()),
        scales_(job.source_scale.data()),
        accumulate_(task.accumulate),
        stream_(task.bypass_cache) {}

  HWY_INLINE void sum(Count edge, Count end, float scale, Count row) const {
    std::array<Sums, chains> sums{};
    for (Sums& chain : sums) chain.fill(hn::Zero(Tag()));
    for (; edge + chains <= end; edge += chains) {
#pragma GCC unroll 4
      for (Count chain = 0; chain < chains; ++chain) add(edge + chain, sums[chain]);
    }
    for (; edge < end; ++edge) add(edge, sums[0]);

#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      auto& total = sums[0][at];
#pragma GCC unroll 4
      for (Count chain = 1; chain < chains; ++chain) total = hn::Add(total, sums[chain][at]);
      total = hn::MulAdd(total, hn::Set(Tag(), scale),
                         accumulate_ ? Format::read(output_.row<Entry>(row), at) : hn::Zero(Tag()));
    }
    if (output_.precision == Precision::fp32)
      return Format::write(sums[0], output_.row(row), stream_);
    Format::write(sums[0], output_.row<Entry>(row), stream_);
  }

 private:
  using Format = RowFormat<Entry, width>;
  using Tag = typename Format::Tag;
  static constexpr Count vectors = Format::vectors;
  // Narrow rows keep several sums, since one would wait on the latency of its own additions.
  static constexpr Count chains = std::clamp<Count>(8 / vectors, 1, 4);
  using Sums = std::array<hn::Vec<Tag>, vectors>;
  // Edges ahead, across the ends of rows: most rows are too short to hide a miss on their own. More
  // than 8 KiB of rows on their way would crowd the L1 cache.
  static constexpr Count prefetch_distance = std::min<Count>(128, 8192 / (width * sizeof(Entry)));

  HWY_INLINE void add(Count edge, Sums& sums) const {
    const Count later = sources_[std::min(edge + prefetch_distance, last_edge_)];
    if (scaled && width > line_columns) __builtin_prefetch(scales_ + later);
    const Entry* ahead = input_ + later * width;
#pragma GCC unroll 4
    for (Count at = 0; at < width; at += cache_line_bytes / Count{sizeof(Entry)})
      __builtin_prefetch(ahead + at);

    const Count source = sources_[edge];
    const Entry* row = opaque(input_ + source * width);
    const auto weight =
        hn::Set(Tag(), (weighted ? weights_[edge] : 1.0F) * (scaled ? scales_[source] : 1.0F));
#pragma GCC unroll 16
    for (Count at = 0; at < vectors; ++at) {
      const auto values = Format::read(row, at);
      sums[at] =
          weighted || scaled ? hn::MulAdd(values, weight, sums[at]) : hn::Add(values, sums[at]);
    }
  }

  const LocalId* sources_;
  Count last_edge_;
  const Entry* input_;
  Slab output_;
  const float* weights_;
  const float* scales_;
  bool accumulate_;
  bool stream_;
};

template <class Entry, Count width, bool weighted, bool scaled>
void sum_rows(const Aggregation& job, const RowTask& task) {
  const RowSummer<Entry, width, weighted, scaled> summer(job, task);
  const Count* offsets = task.offsets;
  for (Count row = task.first_row; row < task.end_row; ++row) {
    const float scale = task.scale_of(row);
    const Count end = offsets[scale == 0 ? row : row + 1];
    if (task.accumulate && end == offsets[row]) continue;
    summer.sum(offsets[row], end, scale, row);
  }
  hwy::FlushStream();
}

template <class Entry, bool weighted, bool scaled>
void sum_rows_of_any_width(const Aggregation& job, const RowTask& task) {
  constexpr std::array by_width{
      sum_rows<Entry, 16, weighted, scaled>, sum_rows<Entry, 32, weighted, scaled>,
      sum_rows<Entry, 48, weighted, scaled>, sum_rows<Entry, 64, weighted, scaled>};
  by_width[task.output.width / line_columns - 1](job, task);
}

template <class Entry>
void sum_rows_with_any_factors(const Aggregation& job, const RowTask& task) {
  constexpr std::array by_factors{
      sum_rows_of_any_width<Entry, false, false>, sum_rows_of_any_width<Entry, false, true>,
      sum_rows_of_any_width<Entry, true, false>, sum_rows_of_any_width<Entry, true, true>};
  by_factors[(job.edge_weights.empty() ? 0 : 2) + (job.source_scale.empty() ? 0 : 1)](job, task);
}

void run_task(const Aggregation& job, const RowTask& task) {
  task.input.precision == Precision::fp32 ? sum_rows_with_any_factors<float>(job, task)
                                          : sum_rows_with_any_factors<Bf16>(job, task);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(run_task);

void aggregate_simd(const Aggregation& job) {
  run_row_tasks(job, [](const Aggregation& whole, const RowTask& task) {
    HWY_DYNAMIC_DISPATCH(run_task)(whole, task);
  });
}

}  // namespace halognn
#endif
