#include "datasets/links/candidates.h"

#include "base/error.h"

namespace halognn {

void find_linked_types(RawDataset& raw, const std::string& origin) {
  TaskFacts& task = raw.dataset.task;
  const NodeTypes& types = raw.dataset.nodes.types;
  std::optional<std::pair<Count, Count>> first;
  raw.edges.batches()([&](const EdgeBatch& batch) {
    for (Count at = 0; at < batch.size(); ++at) {
      if (task.link_type && batch.data.types[at] != task.link_type) continue;
      const std::pair own(type_at(types, batch.ends[at].source),
                          type_at(types, batch.ends[at].destination));
      if (!first) first = own;
      if (own == first || std::pair(own.second, own.first) == first) continue;
      throw InputError("{}: the links would run from {} to {}, and from {} to {}; {}", origin,
                       quote(types[first->first].name), quote(types[first->second].name),
                       quote(types[own.first].name), quote(types[own.second].name),
                       task.link_type ? "give each of those tables a type of its own"
                                      : "name the type of edge to predict with --link-type");
    }
  });
  if (!first) return;
  task.node_type = narrow<std::int32_t>(first->first);
  task.target_type = narrow<std::int32_t>(first->second);
}

void find_candidates(Dataset& dataset, const EdgeList& links) {
  if (TaskFacts& task = dataset.task; task.node_type && task.target_type) {
    NodeData& nodes = dataset.nodes;
    for (GlobalId row = 0; row < nodes.size(); ++row) {
      nodes.candidate_numbers.push_back(nodes.types[*task.target_type].has(row) ? task.candidates++
                                        : nodes.types[*task.node_type].has(row) ? only_a_source
                                                                                : at_neither_end);
    }
    nodes.candidates_are_sources = task.stays_within_type();
    return;
  }
  std::vector<bool> is_source(dataset.nodes.size());
  links.ends.for_each([&](Count /*link*/, Ends ends) { is_source[ends.source] = true; });
  bool is_bipartite = true;
  links.ends.for_each(
      [&](Count /*link*/, Ends ends) { is_bipartite &= !is_source[ends.destination]; });
  if (!is_bipartite) return;
  for (const bool source : is_source)
    dataset.nodes.candidate_numbers.push_back(source ? only_a_source : dataset.task.candidates++);
}

}  // namespace halognn
