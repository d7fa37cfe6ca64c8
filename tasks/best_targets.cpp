#include "tasks/best_targets.h"

#include <cmath>

#include "base/owned_matrix.h"
#include "base/shared_tasks.h"
#include "comm/mpi/host_share.h"
#include "dense/cpu/block_kernels.h"

namespace halognn {
namespace {

constexpr Count candidates_a_block = 4096;
constexpr Count sources_a_tile = 96;

Count most_kept(Communicator& ranks, const LocalGraph& graph, Count sources, Count most) {
  std::array nodes{graph.nodes.size()};
  ranks.sum(nodes);
  most = std::min(most, nodes[0]);
  require_host_memory(
      ranks, sizeof(ScoredTarget) * static_cast<double>(sources) * static_cast<double>(most),
      fmt::format("the {} best targets of {} nodes", most, sources),
      "ask for fewer, or use more machines");
  return most;
}

// A panel has a row for each of the rows' columns, and a column for each of 64 candidates.
OwnedMatrix as_panels(const std::vector<float>& candidates, Count count, Count width) {
  OwnedMatrix panels(divide_up(count, slab_columns) * width, slab_columns);
  const Slab all = panels.view().slab(0);
  share_rows(count, slab_columns, [&](Count first, Count end) {
    for (Count at = first; at < end; ++at) {
      for (Count column = 0; column < width; ++column)
        all.row(first / slab_columns * width + column)[at - first] =
            candidates[at * width + column];
    }
  });
  return panels;
}

bool any_reaches(const float* scores, float threshold) {
  int reaching = 0;
#pragma omp simd reduction(| : reaching)
  for (Count at = 0; at < slab_columns; ++at) reaching |= scores[at] >= threshold ? -1 : 0;
  return reaching != 0;
}

}  // namespace

BestTargets::BestTargets(Communicator& ranks, const LocalGraph& graph, const Graph& excluded,
                         std::vector<LocalId> sources, Count most)
    : graph_(graph),
      excluded_(excluded),
      sources_(std::move(sources)),
      most_(most_kept(ranks, graph, std::ssize(sources_), most)),
      heaps_(sources_.size() * most_),
      sizes_(sources_.size()),
      thresholds_(sources_.size(), -HUGE_VALF) {}

void BestTargets::offer(Count source, const ScoredTarget& target) {
  const auto heap = heaps_.begin() + source * most_;
  Count& size = sizes_[source];
  const LocalId vertex = sources_[source];
  if ((size == most_ && !target.beats(*heap)) || target.place.row == graph_.dataset_rows[vertex] ||
      std::ranges::binary_search(excluded_[vertex], target.place.row))
    return;
  if (size == most_) std::ranges::pop_heap(heap, heap + size--, &ScoredTarget::beats);
  heap[size++] = target;
  std::ranges::push_heap(heap, heap + size, &ScoredTarget::beats);
  if (size == most_) thresholds_[source] = heap->score;
}

std::vector<ScoredTarget> BestTargets::of(Count source) const {
  const auto heap = heaps_.begin() + source * most_;
  std::vector<ScoredTarget> sorted(heap, heap + sizes_[source]);
  std::ranges::sort_heap(sorted, &ScoredTarget::beats);
  return sorted;
}

// A tile's scores never leave the cache, and few of them reach a heap.
void BestTargets::offer_block(std::span<const float> rows, const std::vector<NodePlace>& places,
                              const std::vector<float>& candidates) {
  const Count count = std::ssize(places);
  const Count width = std::ssize(candidates) / count;
  const OwnedMatrix panels = as_panels(candidates, count, width);
  for_each_task(divide_up(std::ssize(sources_), sources_a_tile), [&](Count task) {
    const Count first = task * sources_a_tile;
    const Count size = std::min(sources_a_tile, std::ssize(sources_) - first);
    std::vector<float> tile(size * width);
    for (Count at = 0; at < size; ++at)
      std::copy_n(&rows[sources_[first + at] * width], width, &tile[at * width]);
    alignas(64) std::array<float, sources_a_tile * slab_columns> scores;
    for (Count start = 0; start < count; start += slab_columns) {
      const Panel panel{panels.view().slab(0).row(start / slab_columns * width), slab_columns};
      add_weighted_rows({tile.data(), size, width, width, 1}, panel, scores.data(), false, {});
      for (Count source = first; source < first + size; ++source) {
        const float* own = &scores[(source - first) * slab_columns];
        if (!any_reaches(own, threshold(source))) continue;
        for (Count at = 0; at < std::min(slab_columns, count - start); ++at) {
          if (own[at] >= threshold(source)) offer(source, {own[at], places[start + at]});
        }
      }
    }
  });
}

void BestTargets::offer_all(Communicator& ranks, std::span<const float> rows, Count width) {
  std::vector<NodePlace> own;
  for (LocalId vertex = 0; vertex < graph_.nodes.size(); ++vertex) {
    if (graph_.nodes.may_be_target(vertex))
      own.push_back({narrow<PackedId>(graph_.dataset_rows[vertex]),
                     narrow<std::int32_t>(ranks.rank()), vertex});
  }
  // Alike nodes are neighbours in a shard, and in their order scores would often keep rising.
  std::ranges::sort(own, {}, [](const NodePlace& place) { return scramble(place.row); });
  const std::vector<Count> counts = ranks.all_gather<Count>(std::ssize(own));
  for (Count owner = 0; owner < ranks.size(); ++owner) {
    for (Count first = 0; first < counts[owner]; first += candidates_a_block) {
      std::vector<NodePlace> places;
      std::vector<float> candidates;
      const Count end = std::min(first + candidates_a_block, counts[owner]);
      for (Count at = first; at < end && owner == ranks.rank(); ++at) {
        const auto row = rows.subspan(places.emplace_back(own[at]).vertex * width, width);
        candidates.insert(candidates.end(), row.begin(), row.end());
      }
      places = ranks.broadcast(std::move(places), owner);
      offer_block(rows, places, ranks.broadcast(std::move(candidates), owner));
    }
  }
}

}  // namespace halognn
