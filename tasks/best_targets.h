// Each source's best targets among all candidates. The candidates go round the ranks in blocks, so
// memory grows only with the sources times the targets that are kept.
#pragma once

#include "tasks/local_graph.h"

namespace halognn {

struct ScoredTarget {
  float score;
  NodePlace place;

  // Ties go to the earlier row, which is the same under every partition.
  [[nodiscard]] bool beats(const ScoredTarget& other) const {
    return score != other.score ? score > other.score : place.row < other.place.row;
  }
};

class BestTargets {
 public:
  // Collective. Keeps `most` targets for each of the `sources`, which are vertices. None is the
  // source itself, or in its row of `excluded`. Both graphs must outlive this.
  BestTargets(Communicator& ranks, const LocalGraph& graph, const Graph& excluded,
              std::vector<LocalId> sources, Count most);

  [[nodiscard]] const std::vector<LocalId>& sources() const { return sources_; }

  // These take a place among the sources. Threads may work on different ones.
  void offer(Count source, const ScoredTarget& target);
  // No target with a lower score would be kept.
  [[nodiscard]] float threshold(Count source) const { return thresholds_[source]; }
  // The best comes first.
  [[nodiscard]] std::vector<ScoredTarget> of(Count source) const;

  // Collective. Offers every candidate, with the dot product of its row and the source's. `rows`
  // are those of this rank's vertices.
  void offer_all(Communicator& ranks, std::span<const float> rows, Count width);

 private:
  void offer_block(std::span<const float> rows, const std::vector<NodePlace>& places,
                   const std::vector<float>& candidates);

  const LocalGraph& graph_;
  const Graph& excluded_;
  std::vector<LocalId> sources_;
  Count most_;
  std::vector<ScoredTarget> heaps_;  // Each source's has its worst on top.
  std::vector<Count> sizes_;
  std::vector<float> thresholds_;
};

}  // namespace halognn
