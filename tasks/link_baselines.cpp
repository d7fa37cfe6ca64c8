#include "tasks/link_baselines.h"

#include "base/shared_tasks.h"

namespace halognn {
namespace {

// Collective. The ranks take turns, so that none holds more than one other's lists.
void for_each_owner(Communicator& ranks, const Graph& own,
                    const std::function<void(std::int32_t owner, const Graph& lists)>& visit) {
  for (std::int32_t owner = 0; owner < ranks.size(); ++owner) {
    Graph lists = owner == ranks.rank() ? own : Graph();
    lists.offsets = ranks.broadcast(std::move(lists.offsets), owner);
    lists.entries = ranks.broadcast(std::move(lists.entries), owner);
    visit(owner, lists);
  }
}

// Its time follows the shorter list, since the other may be a hub's.
Count in_common(std::span<const PackedId> few, std::span<const PackedId> many) {
  if (few.size() > many.size()) std::swap(few, many);
  return std::ranges::count_if(few,
                               [&](PackedId row) { return std::ranges::binary_search(many, row); });
}

void offer_common_neighbours(const Graph& own, const Graph& theirs,
                             const std::vector<GlobalId>& their_rows, std::int32_t owner,
                             BestTargets& best) {
  std::vector<std::pair<PackedId, LocalId>> by_neighbour;
  theirs.for_each(
      [&](Count vertex, PackedId row) { by_neighbour.emplace_back(row, narrow<LocalId>(vertex)); });
  std::ranges::sort(by_neighbour);
  const Count sources = std::ssize(best.sources());
  const Count parts = threads_for(sources);
  for_each_task(parts, [&](Count part) {
    std::vector<std::int32_t> counts(theirs.rows());
    std::vector<LocalId> met;
    for (Count source = part; source < sources; source += parts, met.clear()) {
      for (const PackedId row : own[best.sources()[source]]) {
        for (auto at = std::ranges::lower_bound(by_neighbour, std::pair(row, 0));
             at != by_neighbour.end() && at->first == row; ++at) {
          if (counts[at->second]++ == 0) met.push_back(at->second);
        }
      }
      for (const LocalId vertex : met)
        best.offer(source, {static_cast<float>(std::exchange(counts[vertex], 0)),
                            {narrow<PackedId>(their_rows[vertex]), owner, vertex}});
    }
  });
}

}  // namespace

std::vector<float> plain_scores(Communicator& ranks, const LocalGraph& graph, bool bipartite,
                                const std::vector<LocalId>& listed) {
  const Graph& own = graph.links.neighbours();
  std::vector<float> scores(listed.size());
  for_each_owner(ranks, own, [&](std::int32_t owner, const Graph& theirs) {
    share_rows(std::ssize(listed), 1024, [&](Count first, Count end) {
      for (Count at = first; at < end; ++at) {
        const NodePlace& target = graph.pairs.targets[listed[at]];
        if (target.owner != owner) continue;
        scores[at] = static_cast<float>(
            bipartite ? theirs.degree(target.vertex)
                      : in_common(own[graph.pairs.sources[listed[at]]], theirs[target.vertex]));
      }
    });
  });
  return scores;
}

void offer_plain_scores(Communicator& ranks, const LocalGraph& graph, bool bipartite,
                        BestTargets& best) {
  const Graph& own = graph.links.neighbours();
  if (bipartite) {
    std::vector<float> rows(own.rows(), 1);
    for (Count vertex = 0; vertex < own.rows(); ++vertex) {
      if (graph.nodes.may_be_target(vertex)) rows[vertex] = static_cast<float>(own.degree(vertex));
    }
    return best.offer_all(ranks, rows, 1);
  }
  for_each_owner(ranks, own, [&](std::int32_t owner, const Graph& theirs) {
    offer_common_neighbours(own, theirs, ranks.broadcast(graph.dataset_rows, owner), owner, best);
  });
}

}  // namespace halognn
