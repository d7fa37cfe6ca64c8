// Size-limited label propagation, run on the vertices and then on the communities it found.
#include "graph/locality_order.h"

#include <array>
#include <tuple>

#include "base/random.h"

namespace halognn {
namespace {

// At 256 bytes a slab row, a community fits a core's L2 cache and a region fits a shared L3.
constexpr Count community_limit = 4096;
constexpr Count region_limit = 65536;
constexpr int max_sweeps = 8;
// A hub's majority shows in a sample, which bounds a sweep's cost on dense graphs.
constexpr Count sampled_neighbours = 64;

// Counts votes for a few of many labels, in time proportional to the votes.
class Ballot {
 public:
  explicit Ballot(Count labels) : votes_(labels) {}

  void vote(Count label) {
    if (votes_[label]++ == 0) voted_.push_back(label);
  }

  // The best label that `admits` accepts, or `current` if none beats it. Resets the count.
  template <class Admits>
  Count elect(Count current, std::uint64_t tie_key, Admits admits) {
    Count best = current;
    const auto rank = [&](Count label) {
      return std::tuple(votes_[label], label == current, scramble(tie_key + label));
    };
    for (const Count label : voted_) {
      if (votes_[label] >= votes_[best] && rank(label) > rank(best) && admits(label)) best = label;
    }
    for (const Count label : voted_) votes_[label] = 0;
    voted_.clear();
    return best;
  }

 private:
  std::vector<std::int32_t> votes_;
  std::vector<Count> voted_;
};

template <class Visit>
void sample_neighbours(const Graph& graph, GlobalId vertex, int sweep, Visit visit) {
  const auto neighbours = graph[vertex];
  const Count step = std::max<Count>(1, divide_up(std::ssize(neighbours), sampled_neighbours));
  for (Count at = sweep % step; at < std::ssize(neighbours); at += step) visit(neighbours[at]);
}

// Merges the groups named by `group_of` into groups of at most `limit` vertices.
std::vector<Count> merge_groups(const Graph& graph, std::vector<Count> group_of, Count limit) {
  const Count vertices = graph.rows();
  const Graph members = group_by_row<GlobalId>(vertices, [&](auto emit) {
    for (GlobalId vertex = 0; vertex < vertices; ++vertex) emit(group_of[vertex], vertex);
  });
  std::vector<Count> sizes(vertices);
  for (Count group = 0; group < vertices; ++group) sizes[group] = members.degree(group);

  Ballot ballot(vertices);
  for (int sweep = 0; sweep < max_sweeps; ++sweep) {
    Count moved = 0;
    for (Count group = 0; group < vertices; ++group) {
      const Count size = members.degree(group);
      if (size == 0) continue;
      const Count current = group_of[members[group].front()];
      // Edges inside the moving group say nothing about where it belongs.
      for (const GlobalId vertex : members[group]) group_of[vertex] = -1;
      for (const GlobalId vertex : members[group]) {
        sample_neighbours(graph, vertex, sweep, [&](GlobalId neighbour) {
          if (group_of[neighbour] >= 0) ballot.vote(group_of[neighbour]);
        });
      }
      const Count chosen = ballot.elect(current, derive_key(sweep, group),
                                        [&](Count label) { return sizes[label] + size <= limit; });
      for (const GlobalId vertex : members[group]) group_of[vertex] = chosen;
      sizes[current] -= size;
      sizes[chosen] += size;
      if (chosen != current) moved += size;
    }
    if (moved * 100 <= vertices) break;
  }
  return group_of;
}

}  // namespace

std::vector<GlobalId> locality_order(const Graph& graph) {
  std::vector<GlobalId> order(graph.rows());
  std::iota(order.begin(), order.end(), 0);
  const std::vector<Count> community = merge_groups(graph, order, community_limit);
  const std::vector<Count> region = merge_groups(graph, community, region_limit);
  // Within a community the most read rows come first, where they share pages and stay cached.
  const auto place = [&](GlobalId vertex) {
    return std::array{region[vertex], community[vertex], -graph.degree(vertex), vertex};
  };
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return place(a) < place(b); });
  return order;
}

}  // namespace halognn
