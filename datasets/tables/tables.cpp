#include "datasets/tables/tables.h"

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/input/numbers.h"
#include "datasets/tables/edge_table.h"
#include "datasets/tables/node_table.h"

namespace halognn {
namespace {

NodeData read_feature_file(const ImportOptions& options) {
  const Source source({options.tables.features}, options.scratch_parent);
  if (source.kind() == Source::Kind::file)
    return nodes_with_features(NpyArray(source.name(), source.bytes(source.members()[0])));
  ArraySet arrays(source);
  if (is_scipy_matrix(arrays)) return nodes_with_features(take_scipy_matrix(arrays));
  if (source.members().size() != 1) {
    throw InputError(
        "{} holds {} arrays; save the features alone, with numpy.save or scipy.sparse.save_npz",
        source.name(), source.members().size());
  }
  return nodes_with_features(NpyArray(source.name(), source.bytes(source.members()[0])));
}

// Nodes that only edges name are in the order of their first edges, or ascend if all are numbers.
NodeData nodes_named_by(EdgeList& edges, const IdIndex& ids) {
  NodeData nodes = NodeData::blank(ids.size());
  std::vector<std::pair<Count, GlobalId>> order;
  for (GlobalId row = 0; row < ids.size(); ++row) {
    const auto number = parse_plain_count(text_at(ids.texts(), row));
    if (!number) {
      nodes.names = ids.texts();
      return nodes;
    }
    order.emplace_back(*number, row);
  }
  std::ranges::sort(order);
  std::vector<GlobalId> places(ids.size());
  for (const auto& [number, row] : order) {
    places[row] = nodes.names.rows();
    append_text(nodes.names, std::to_string(number));
  }
#pragma omp parallel for schedule(static)
  for (Count at = 0; at < 2 * edges.size(); ++at) edges.ends[at] = places[edges.ends[at]];
  return nodes;
}

}  // namespace

RawDataset read_tables(const ImportOptions& options, const Notify& notify) {
  const TableOptions& flags = options.tables;
  RawDataset raw;
  NodeData& nodes = raw.dataset.nodes;
  IdIndex ids;
  std::string node_file;
  if (!flags.nodes.empty()) {
    ids = read_node_table(options, raw.dataset, notify);
    node_file = flags.nodes.size() == 1 ? flags.nodes[0].string() : "the node table";
  }
  if (!flags.features.empty()) {
    NodeData described = read_feature_file(options);
    if (flags.nodes.empty()) {
      nodes = NodeData::blank(described.size());
      for (Count row = 0; row < nodes.size(); ++row) ids.insert(std::to_string(row));
      node_file = fmt::format("{}, with {} rows from 0,", flags.features.string(), nodes.size());
    }
    if (described.size() != nodes.size()) {
      throw InputError(
          "{} has {} rows, and {} has {}; give one row of features a node, in that order",
          flags.features.string(), described.size(), node_file, nodes.size());
    }
    nodes.features = std::move(described.features);
  }
  read_edge_table(options, node_file, ids, raw, notify);
  if (node_file.empty()) nodes = nodes_named_by(raw.edges, ids);
  return raw;
}

}  // namespace halognn
