#include "partition/cuts.h"

namespace halognn {
namespace {

constexpr PackedId no_column = max_nodes;

// `column_of` has no column for any source, before and after.
void number_sources(Cut& cut, std::vector<PackedId>& column_of) {
  std::vector<PackedId> sources;
  for (PackedId& entry : cut.edges.entries) {
    if (column_of[entry] == no_column) {
      column_of[entry] = static_cast<PackedId>(sources.size());
      sources.push_back(entry);
    }
    entry = column_of[entry];
  }
  for (const PackedId source : sources) column_of[source] = no_column;
  cut.columns = std::ssize(sources);
}

}  // namespace

CutFinder::CutFinder(const Graph& graph, const std::vector<PartId>& owners, Count parts)
    : graph_(graph),
      owners_(owners),
      members_(indices_by_value(owners, parts)),
      places_(owners.size()) {
  for (Count part = 0; part < parts; ++part) {
    PackedId place = 0;
    for (const PackedId vertex : members_[part]) places_[vertex] = place++;
    largest_part_ = std::max(largest_part_, members_.degree(part));
  }
}

std::vector<Cut> CutFinder::cuts_into(PartId here) const {
  struct Open {
    Count cut = -1;
    GlobalId destination = -1;
  };
  std::vector<Cut> cuts;
  std::vector<Open> open(members_.rows());
  for_each_edge_into(here, [&](GlobalId vertex, Count edge, PartId there) {
    if (there == here) return;
    auto& [cut, destination] = open[there];
    if (cut < 0) {
      cut = std::ssize(cuts);
      cuts.push_back({there});
    } else if (destination != vertex) {
      cuts[cut].edges.end_row();
    }
    destination = vertex;
    cuts[cut].edges.entries.push_back(places_[graph_.entries[edge]]);
  });
  std::vector<PackedId> column_of(largest_part_, no_column);
  for (Cut& cut : cuts) {
    cut.edges.end_row();
    number_sources(cut, column_of);
  }
  return cuts;
}

}  // namespace halognn
