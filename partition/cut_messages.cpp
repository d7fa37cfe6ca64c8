// The edges from one part to another share no message with any others, so each ordered pair of
// parts is a small problem of its own.
#include "partition/cut_messages.h"

#include "base/shared_tasks.h"
#include "partition/vertex_cover.h"

namespace halognn {
namespace {

constexpr PackedId no_column = max_nodes;

// The edges from one part to another.
struct PairCut {
  BasicCsr<Count> by_destination;
  BasicCsr<Count> by_source;
  VertexCover cover;  // Its rows are destinations.
};

// Indexed by the owner of the sources.
std::vector<PairCut> cuts_into(const Graph& graph, const Assignment& assignment,
                               std::span<const PackedId> destinations) {
  std::vector<PairCut> cuts(assignment.parts);
  std::vector<PartId> peers;
  for (const PackedId destination : destinations) {
    for (const PackedId source : graph[destination]) __builtin_prefetch(&assignment.owners[source]);
    for (Count edge = graph.offsets[destination]; edge < graph.offsets[destination + Count{1}];
         ++edge) {
      const PartId there = assignment.owners[graph.entries[edge]];
      if (there == assignment.owners[destination]) continue;
      BasicCsr<Count>& edges = cuts[there].by_destination;
      if (std::ssize(edges.entries) == edges.size()) peers.push_back(there);
      edges.entries.push_back(edge);
    }
    for (const PartId peer : peers) cuts[peer].by_destination.end_row();
    peers.clear();
  }
  return cuts;
}

// `column_of` has no column for any source, before and after.
void cover_pair(const Graph& graph, PairCut& cut, std::vector<PackedId>& column_of) {
  const std::vector<Count>& edges = cut.by_destination.entries;
  Graph columns{cut.by_destination.offsets, std::vector<PackedId>(edges.size())};
  std::ranges::transform(edges, columns.entries.begin(),
                         [&](Count edge) { return graph.entries[edge]; });
  std::vector<PackedId> sources;
  for (PackedId& entry : columns.entries) {
    if (column_of[entry] == no_column) {
      column_of[entry] = static_cast<PackedId>(sources.size());
      sources.push_back(entry);
    }
    entry = column_of[entry];
  }
  for (const PackedId source : sources) column_of[source] = no_column;
  cut.cover = minimum_vertex_cover(columns, std::ssize(sources));
  cut.by_source = group_by_row<Count>(std::ssize(sources), [&](auto emit) {
    for (std::size_t at = 0; at < edges.size(); ++at) emit(columns.entries[at], edges[at]);
  });
}

void add_messages(CutMessages& all, PartId home, PartId other, const BasicCsr<Count>& edges,
                  const std::vector<bool>& sent, std::vector<PartId>& homes) {
  for (Count row = 0; row < edges.rows(); ++row) {
    all.messages.push_back({home, other, narrow<std::uint32_t>(edges.degree(row))});
    all.sent.push_back(sent[row]);
    if (!sent[row]) continue;
    for (const Count edge : edges[row]) homes[edge] = home;
  }
  all.edges.append(edges.entries);
}

}  // namespace

CutMessages cover_cut_edges(const Graph& graph, Assignment& assignment) {
  std::vector<PartId>& homes = assignment.edge_homes;
  homes.reserve(graph.size());
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex)
    homes.resize(graph.offsets[vertex + 1], assignment.owners[vertex]);

  const Graph owned = indices_by_value(assignment.owners, assignment.parts);
  std::vector<PackedId> column_of(graph.rows(), no_column);
  CutMessages all;
  const auto parts = narrow<PartId>(assignment.parts);
  for (PartId here = 0; here < parts; ++here) {
    std::vector<PairCut> cuts = cuts_into(graph, assignment, owned[here]);
    for_each_task(assignment.parts, [&](Count there) {
      if (cuts[there].by_destination.size() > 0) cover_pair(graph, cuts[there], column_of);
    });
    for (PartId there = 0; there < parts; ++there) {
      const PairCut& cut = cuts[there];
      add_messages(all, there, here, cut.by_destination, cut.cover.rows, homes);
      add_messages(all, here, there, cut.by_source, cut.cover.columns, homes);
    }
  }
  return all;
}

}  // namespace halognn
