#include "partition/spread_graph.h"

#include "graph/direction.h"

namespace halognn {
namespace {

// Rank r's slice is rows [bounds[r], bounds[r + 1]). All have about as many edges.
std::vector<GlobalId> slice_bounds(const std::vector<Count>& offsets, Count ranks) {
  std::vector<GlobalId> bounds;
  bounds.reserve(ranks + 1);
  for (Count rank = 0; rank < ranks; ++rank)
    bounds.push_back(std::ranges::lower_bound(offsets, offsets.back() * rank / ranks) -
                     offsets.begin());
  bounds.push_back(std::ssize(offsets) - 1);
  return bounds;
}

// Sets the offsets of the rows that this rank holds, and returns where its edges start.
Count take_slice(SpreadGraph& graph, const std::vector<GlobalId>& bounds) {
  const Count first = graph.offsets[bounds[graph.ranks.rank()]];
  const Count end = graph.offsets[bounds[graph.ranks.rank() + 1]];
  graph.held.offsets = graph.offsets;
  for (Count& offset : graph.held.offsets) offset = std::clamp(offset, first, end) - first;
  return first;
}

}  // namespace

SpreadGraph read_spread_graph(Communicator& ranks, const DatasetFile& dataset) {
  SpreadGraph graph{ranks};
  ranks.together([&] {
    graph.offsets = dataset.read_offsets();
    const Count first = take_slice(graph, slice_bounds(graph.offsets, ranks.size()));
    graph.held.entries = dataset.read_sources(first, first + graph.held.size());
  });
  return graph;
}

std::optional<SpreadGraph> with_reverses(const SpreadGraph& graph) {
  Communicator& ranks = graph.ranks;
  const std::vector<std::uint64_t> shares = ranks.all_gather(asymmetry(graph.held, 0));
  if (std::reduce(shares.begin(), shares.end()) == 0) return std::nullopt;

  SpreadGraph both{.ranks = ranks, .adds_reverses = true};
  ranks.together([&] {
    both.offsets = total_degrees(graph.held);
    both.offsets.push_back(0);
  });
  ranks.sum(both.offsets);
  std::exclusive_scan(both.offsets.begin(), both.offsets.end(), both.offsets.begin(), Count{0});
  const std::vector<GlobalId> bounds = slice_bounds(both.offsets, ranks.size());
  std::vector<Count> next;
  ranks.together([&] {
    take_slice(both, bounds);
    both.held.entries.resize(both.held.size());
    next = both.held.offsets;
  });
  const auto send_row = [&](PackedId vertex, const auto& send) {
    for (const PackedId source : graph.held[vertex]) {
      for (const Ends edge : {Ends{source, vertex}, Ends{vertex, source}})
        send(std::ranges::upper_bound(bounds, edge.destination) - bounds.begin() - 1, {},
             std::span(&edge, 1));
    }
  };
  deal_rows<Ends>(graph, send_row, [&](Label /*label*/, std::span<const Ends> edges) {
    for (const Ends edge : edges) both.held.entries[next[edge.destination]++] = edge.source;
  });
  both.held.sort_rows();
  return both;
}

}  // namespace halognn
