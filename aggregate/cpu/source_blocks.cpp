#include "aggregate/cpu/source_blocks.h"

#include <omp.h>

#include <bit>
#include <cstring>

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/source_blocks.cpp"
#include <hwy/foreach_target.h>

#include "base/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// Copies the sources below `limit`, which come first, and moves `next` past their edges. It may
// write a vector more.
LocalId* pick_sources(const Aggregation& job, Count& next, Count end, LocalId limit,
                      LocalId* place) {
  constexpr Count edges_ahead = 2048;
  const LocalId* sources = job.adjacency->entries.data();
  const std::uint8_t* kept = job.kept_edges.empty() ? nullptr : job.kept_edges.data();
  const auto bits_from = [kept](std::uint64_t edge) {
    std::uint32_t word = ~0U;
    if (kept != nullptr) std::memcpy(&word, kept + edge / 8, sizeof(word));
    return word >> edge % 8;
  };
  Count edge = next;
  for (; end - edge >= lanes && sources[edge + lanes - 1] < limit; edge += lanes) {
    if (kept != nullptr) __builtin_prefetch(sources + edge + edges_ahead, 0, 2);
    const std::uint64_t bits = bits_from(edge) & vector_bits;
    const Vector ids = hn::BitCast(Floats(), hn::LoadU(Ints(), sources + edge));
    hn::StoreU(hn::BitCast(Ints(), compressed(ids, bits)), Ints(), place);
    place += std::popcount(bits);
  }
  for (; edge < end && sources[edge] < limit; ++edge) {
    *place = sources[edge];
    place += bits_from(edge) & 1U;
  }
  next = edge;
  return place;
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {
namespace {

HWY_EXPORT(pick_sources);

// Each pass reads and writes the whole output, which pays only if rows are long, and a slab does
// not fit in cache as it is. That takes a slab of 32 MiB and a mean degree of about 200; sparser
// graphs lose. 16-bit sums would be rounded after each pass, and picked edges carry no weights.
Count blocks_for(const Aggregation& job) {
  constexpr Count block_bytes = 8 << 20;
  constexpr Count fewest_blocks = 4;
  constexpr Count fewest_edges_a_visit = 48;
  if (!job.edge_weights.empty() || job.output.precision != Precision::fp32) return 1;
  if (job.source_blocks > 0) return job.source_blocks;
  const Count blocks =
      std::min(job.input.rows * std::min(job.input.padded_columns(), slab_columns) *
                   Count{sizeof(float)} / block_bytes,
               job.adjacency->size() / (job.adjacency->rows() + 1) / fewest_edges_a_visit);
  return blocks < fewest_blocks ? 1 : blocks;
}

}  // namespace

std::vector<std::uint8_t> kept_edges_of(const Csr& edges, std::span<const float> source_scale) {
  if (std::ranges::find(source_scale, 0.0F) == source_scale.end()) return {};
  const Count size = edges.size();
  // The bits are read a word at a time.
  std::vector<std::uint8_t> bits(size / 8 + sizeof(std::uint32_t));
  Count kept = 0;
#pragma omp parallel for schedule(static) reduction(+ : kept) if (size > 1 << 16)
  for (Count first = 0; first < size; first += 8) {
    unsigned byte = 0;
    for (Count edge = first; edge < std::min(first + 8, size); ++edge) {
      const unsigned bit = source_scale[edges.entries[edge]] != 0 ? 1 : 0;
      byte |= bit << (edge - first);
      kept += bit;
    }
    bits[first / 8] = static_cast<std::uint8_t>(byte);
  }
  if (5 * kept > 4 * size) return {};
  return bits;
}

SourceBlocks::SourceBlocks(const Aggregation& job, Count most_task_cost)
    : job_(job), count_(blocks_for(job)) {
  if (count_ == 1 && (job.kept_edges.empty() || !job.edge_weights.empty())) return;
  if (count_ > 1) next_edges_.resize(job.adjacency->rows());
  picked_.resize(omp_get_max_threads());
  for (auto& [edges] : picked_) {
    edges.offsets.reserve(most_task_cost + 1);
    edges.entries.resize(most_task_cost + line_columns);
  }
}

void SourceBlocks::run_block(Count block, const RowTask& task, RowKernel run) {
  if (picked_.empty()) return run(job_, task);
  constexpr Count rows_ahead = 8;
  constexpr Count lines_ahead = 4;
  const auto limit = narrow<LocalId>(job_.input.rows * (block + 1) / count_);
  const LocalId* sources = job_.adjacency->entries.data();
  const Count* starts = block == 0 ? task.offsets : next_edges_.data();
  Csr& edges = picked_[omp_get_thread_num()].edges;
  edges.offsets.resize(1);
  LocalId* place = edges.entries.data();
  for (Count row = task.first_row; row < task.end_row; ++row) {
    const LocalId* later = sources + starts[std::min(row + rows_ahead, task.end_row - 1)];
    for (Count line = 0; line < lines_ahead; ++line)
      __builtin_prefetch(later + line * line_columns);
    Count next = starts[row];
    if (task.scale_of(row) != 0)
      place = HWY_DYNAMIC_DISPATCH(pick_sources)(job_, next, task.offsets[row + 1], limit, place);
    if (count_ > 1) next_edges_[row] = next;
    edges.offsets.push_back(place - edges.entries.data());
  }

  Aggregation part = job_;
  part.adjacency = &edges;
  const auto scales = task.destination_scale.empty()
                          ? task.destination_scale
                          : task.destination_scale.subspan(task.first_row);
  run(part, {task.input, task.output.from_row(task.first_row), edges.offsets.data(), 0,
             edges.rows(), scales, task.accumulate || block > 0, task.bypass_cache && count_ == 1});
}

}  // namespace halognn
#endif
