// A graph whose edges the ranks share. Every rank knows the vertices and their degrees.
#pragma once

#include <optional>

#include "graph/dataset_file.h"
#include "partition/deal.h"

namespace halognn {

struct SpreadGraph {
  Communicator& ranks;
  std::vector<Count> offsets;  // Those of the whole graph.
  Graph held;                  // One rank holds each row whole, and it is empty on the others.
  bool adds_reverses = false;  // It was made by with_reverses().

  [[nodiscard]] Count rows() const { return held.rows(); }
  [[nodiscard]] Count size() const { return offsets.back(); }
  [[nodiscard]] Count degree(GlobalId vertex) const {
    return offsets[vertex + 1] - offsets[vertex];
  }
};

// Collective. Each rank reads a slice of the rows.
SpreadGraph read_spread_graph(Communicator& ranks, const DatasetFile& dataset);

// Collective. The graph with each edge in both directions, or nothing if it is that already.
std::optional<SpreadGraph> with_reverses(const SpreadGraph& graph);

// Collective. deal() over the rows that a rank holds: it runs fill(vertex, send) for each.
// They are taken in no set order.
template <class T, class Fill, class Take>
void deal_rows(const SpreadGraph& graph, Fill fill, Take take) {
  const Graph& held = graph.held;
  const std::vector<GlobalId> bounds =
      cut_rows(held.rows(), round_values, [&](GlobalId row) { return row + held.offsets[row]; });
  const auto fill_round = [&](Count round, const auto& send) {
    const auto send_or_take = [&](Count rank, Label label, std::span<const T> values) {
      rank == graph.ranks.rank() ? take(label, values) : send(rank, label, values);
    };
    for (GlobalId vertex = bounds[round]; vertex < bounds[round + 1]; ++vertex) {
      if (held.degree(vertex) > 0) fill(static_cast<PackedId>(vertex), send_or_take);
    }
  };
  deal<T>(graph.ranks, std::ssize(bounds) - 1, fill_round, take);
}

// Collective. The rows that fall to this rank when each goes to holder_of(vertex). There is a
// value for each edge that is held here.
template <class Id, class HolderOf>
BasicCsr<Id> moved_rows(const SpreadGraph& graph, const std::vector<Id>& values,
                        HolderOf holder_of) {
  BasicCsr<Id> moved;
  graph.ranks.together([&] {
    moved.offsets.reserve(graph.offsets.size());
    for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex)
      moved.offsets.push_back(moved.size() +
                              (holder_of(vertex) == graph.ranks.rank() ? graph.degree(vertex) : 0));
    moved.entries.resize(moved.size());
  });
  deal_rows<Id>(
      graph,
      [&](PackedId vertex, const auto& send) {
        send(holder_of(vertex), {vertex},
             std::span(values).subspan(graph.held.offsets[vertex], graph.degree(vertex)));
      },
      [&](Label label, std::span<const Id> row) {
        std::ranges::copy(row, moved.entries.begin() + moved.offsets[label.row]);
      });
  return moved;
}

// Collective.
template <class HolderOf>
void move_rows(SpreadGraph& graph, HolderOf holder_of) {
  bool moves = false;
  for (GlobalId vertex = 0; vertex < graph.rows() && !moves; ++vertex)
    moves = graph.held.degree(vertex) > 0 && holder_of(vertex) != graph.ranks.rank();
  if (graph.ranks.any(moves)) graph.held = moved_rows(graph, graph.held.entries, holder_of);
}

}  // namespace halognn
