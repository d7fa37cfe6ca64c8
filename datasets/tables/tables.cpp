#include "datasets/tables/tables.h"

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/named_nodes.h"
#include "datasets/tables/edge_table.h"
#include "datasets/tables/node_table.h"

namespace halognn {
namespace {

DescribedNodes read_feature_file(const ImportOptions& options) {
  const Source source({options.tables.features}, options.scratch_parent);
  if (source.kind() == Source::Kind::file) return features_in(source.array(source.members()[0]));
  ArraySet arrays(source);
  if (is_scipy_matrix(arrays)) return features_in(take_scipy_matrix(arrays));
  if (source.members().size() != 1) {
    throw InputError(
        "{} holds {} arrays; save the features alone, with numpy.save or scipy.sparse.save_npz",
        source.name(), source.members().size());
  }
  return features_in(source.array(source.members()[0]));
}

}  // namespace

RawDataset read_tables(const ImportOptions& options, const Notify& notify) {
  const TableOptions& flags = options.tables;
  RawDataset raw;
  NodeData& nodes = raw.dataset.nodes;
  IdIndex ids;
  ColumnNames all_columns;
  std::string node_file;
  if (!flags.nodes.empty()) {
    ids = read_node_table(options, raw.dataset, all_columns, notify);
    node_file = flags.nodes.size() == 1 ? flags.nodes[0].string() : "the node table";
  }
  if (!flags.features.empty()) {
    DescribedNodes described = read_feature_file(options);
    if (flags.nodes.empty()) {
      nodes = NodeData::blank(described.nodes);
      for (Count row = 0; row < nodes.size(); ++row) ids.insert(std::to_string(row));
      node_file = fmt::format("{}, with {} rows from 0,", flags.features.string(), nodes.size());
    }
    if (described.nodes != nodes.size()) {
      throw InputError(
          "{} has {} rows, and {} has {}; give one row of features a node, in that order",
          flags.features.string(), described.nodes, node_file, nodes.size());
    }
    raw.dataset.features = std::move(described.features);
  }
  read_edge_table(options, node_file, ids, raw, all_columns, notify);
  for (const std::string& name : flags.ignored_columns) {
    if (columns_matching(all_columns, name).empty())
      notify(
          fmt::format("warning: --ignore-columns names {}, which no table has; check its spelling",
                      quote(name)));
  }
  if (node_file.empty()) nodes = nodes_named_by(raw.edges, ids);
  return raw;
}

}  // namespace halognn
