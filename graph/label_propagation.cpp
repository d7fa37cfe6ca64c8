// A sweep has batches. A batch's groups choose at once from the labels as they were before it, and
// then move one by one.
#include "graph/label_propagation.h"

#include <omp.h>

#include <tuple>

#include "base/random.h"
#include "graph/ballot.h"

namespace halognn {
namespace {

constexpr int max_sweeps = 8;
// Neighbours often have adjacent ids, so the groups of a batch lie this far apart.
constexpr Count sweep_batches = 61;

class LabelSweeper {
 public:
  LabelSweeper(Communicator& ranks, const Graph& graph, const Groups& groups,
               const LabelRules& rules, std::vector<PackedId>& labels)
      : ranks_(ranks),
        graph_(graph),
        groups_(groups),
        rules_(rules),
        labels_(labels),
        loads_(rules.labels),
        ballots_(omp_get_max_threads()) {
    for (Count group = 0; group < groups.size(); ++group) {
      Bulk& load = loads_[labels[groups.members[group].front()]];
      load = load + groups.bulk_of(group);
    }
  }

  // Returns how many vertices moved.
  Count sweep(int number) {
    Count moved = 0;
    for (Count batch = 0; batch < std::min(sweep_batches, groups_.size()); ++batch) {
      std::vector<Move> moves(divide_up(groups_.size() - batch, sweep_batches));
      const Count count = std::ssize(moves);
#pragma omp parallel for schedule(dynamic, divide_up(count, 256)) if (graph_.size() > 1 << 18)
      for (Count at = 0; at < count; ++at) {
        announce(batch + std::min(at + 4, count - 1) * sweep_batches,
                 batch + std::min(at + 8, count - 1) * sweep_batches);
        moves[at] =
            choose(batch + at * sweep_batches, number, ballots_[omp_get_thread_num()].ballot);
      }
      std::erase_if(moves, [](const Move& move) { return move.from == move.to; });
      moves = ranks_.joined(std::move(moves));
      if (ranks_.size() > 1) std::ranges::sort(moves, {}, &Move::group);
      for (const auto [group, from, to, bulk] : moves) {
        if (!admits(to, bulk)) continue;
        loads_[from] = loads_[from] - bulk;
        loads_[to] = loads_[to] + bulk;
        for (const PackedId vertex : groups_.members[group]) labels_[vertex] = to;
        moved += bulk.vertices;
      }
    }
    return moved;
  }

 private:
  struct Move {
    Count group;
    PackedId from;
    PackedId to;
    Bulk bulk;
  };
  struct alignas(128) OwnBallot {
    Ballot ballot;
  };

  // Prefetches rows that are too short for the hardware to foresee. It takes a group's number for
  // a vertex's, which is right while the groups are single vertices.
  void announce(Count soon, Count later) const {
    __builtin_prefetch(graph_[soon].data());
    __builtin_prefetch(&graph_.offsets[later]);
    __builtin_prefetch(&groups_.members.offsets[later]);
  }

  [[nodiscard]] bool admits(PackedId label, Bulk bulk) const {
    return (loads_[label] + bulk).is_within(rules_.limits[rules_.limits.size() == 1 ? 0 : label]);
  }

  Move choose(Count group, int sweep, Ballot& ballot) const {
    const auto members = groups_.members[group];
    const PackedId current = labels_[members.front()];
    Count own_votes = 0;
    for (const PackedId vertex : members) {
      const auto neighbours = graph_[vertex];
      const Count step =
          std::max<Count>(1, divide_up(std::ssize(neighbours), rules_.sampled_neighbours));
      for (Count at = sweep % step; at < std::ssize(neighbours); at += step)
        __builtin_prefetch(&labels_[neighbours[at]]);
      for (Count at = sweep % step; at < std::ssize(neighbours); at += step) {
        const PackedId neighbour = neighbours[at];
        if (labels_[neighbour] != current) {
          ballot.vote(labels_[neighbour]);
        } else if (members.size() == 1 ? neighbour != vertex
                                       : groups_.group_of[neighbour] != group) {
          ++own_votes;  // Edges inside the group say nothing about where it belongs.
        }
      }
    }
    const std::vector<Ballot::Tally>& tallies = ballot.close();
    if (tallies.empty()) return {};
    Move move{group, current, current, groups_.bulk_of(group)};
    const std::uint64_t tie_key = derive_key(rules_.seed, sweep, group);
    std::pair best(own_votes, UINT64_MAX);
    for (const auto [label, votes] : tallies) {
      if (votes < best.first) continue;
      const std::pair rank(votes, scramble(tie_key + label));
      if (rank > best && admits(label, move.bulk)) std::tie(best, move.to) = std::pair(rank, label);
    }
    return move;
  }

  Communicator& ranks_;
  const Graph& graph_;
  const Groups& groups_;
  const LabelRules& rules_;
  std::vector<PackedId>& labels_;
  std::vector<Bulk> loads_;
  std::vector<OwnBallot> ballots_;
};

}  // namespace

Groups Groups::by_label(std::vector<PackedId> labels, std::span<const Count> offsets) {
  std::vector<PackedId> numbers(labels.size() + 1);
  for (const PackedId label : labels) numbers[label + Count{1}] = 1;
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  for (PackedId& label : labels) label = numbers[label];
  Graph members = indices_by_value(labels, numbers.back());
  return {std::move(labels), std::move(members), offsets};
}

Groups Groups::singletons(std::span<const Count> offsets) {
  std::vector<PackedId> labels(offsets.size() - 1);
  std::iota(labels.begin(), labels.end(), 0);
  return by_label(std::move(labels), offsets);
}

Bulk Groups::bulk_of(Count group) const {
  Bulk bulk{members.degree(group)};
  for (const GlobalId vertex : members[group]) bulk.edges += offsets[vertex + 1] - offsets[vertex];
  return bulk;
}

void propagate_labels(Communicator& ranks, const Graph& graph, const Groups& groups,
                      const LabelRules& rules, std::vector<PackedId>& labels) {
  LabelSweeper sweeper(ranks, graph, groups, rules, labels);
  for (int sweep = 0; sweep < max_sweeps; ++sweep) {
    if (sweeper.sweep(sweep) * rules.settled_at <= graph.rows()) return;
  }
}

Groups merged_groups(Communicator& ranks, const Graph& graph, const Groups& groups, Bulk limit,
                     std::uint64_t seed) {
  std::vector<PackedId> labels = groups.group_of;
  propagate_labels(ranks, graph, groups, {.labels = groups.size(), .limits = {limit}, .seed = seed},
                   labels);
  return Groups::by_label(std::move(labels), groups.offsets);
}

}  // namespace halognn
