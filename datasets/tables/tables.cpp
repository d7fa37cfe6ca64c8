#include "datasets/tables/tables.h"

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/labels/label_twin.h"
#include "datasets/tables/edge_table.h"
#include "datasets/tables/node_table.h"

namespace halognn {
namespace {

// The file's array, unless it holds a SciPy matrix.
std::optional<NpyArray> dense_array_in(const Source& source) {
  if (source.kind() != Source::Kind::file && is_scipy_matrix(ArraySet(source))) return std::nullopt;
  if (source.members().size() != 1) {
    throw InputError(
        "{} holds {} arrays; save the features alone, with numpy.save or scipy.sparse.save_npz",
        source.name(), source.members().size());
  }
  return source.array(source.members()[0]);
}

// A misspelt name would leave a column in that was meant to go, or read it as another kind.
void require_named_columns(const TableOptions& flags, const Table* nodes, const Table& edges) {
  const ColumnPicker node_columns(nodes != nullptr ? nodes->columns() : ColumnNames{}, "",
                                  is_column_number(flags.id_column));
  const ColumnPicker edge_columns(edges.columns(), "", is_column_number(flags.source_column));
  const std::set<Count> edge_features = edge_columns.matching(flags.edge_feature_columns);
  const auto require = [&](const ColumnNames& names, const char* flag, bool of_features) {
    for (const std::string& name : names) {
      if (!node_columns.matching({name}).empty()) continue;
      const std::set<Count> of_edges = edge_columns.matching({name});
      if (of_edges.empty()) {
        throw InputError("{} names {}, which is no column of {}{}; check its spelling", flag,
                         quote(name), nodes != nullptr ? nodes->name() + " or " : "", edges.name());
      }
      if (of_features && !edge_features.contains(*of_edges.begin()))
        throw InputError("{} names {} of {}; name it in --edge-feature-columns too", flag,
                         quote(name), edges.name());
    }
  };
  require(flags.ignored_columns, "--ignore-columns", false);
  require(flags.categorical_columns, "--categorical", true);
  require(flags.date_columns, "--date-columns", true);
}

// New data need not have what an earlier import read its labels and split from, or left out.
void forget_absent_columns(ImportOptions& options, const Table* nodes, const Table& edges) {
  TableOptions& flags = options.tables;
  const ColumnPicker node_columns(nodes != nullptr ? nodes->columns() : ColumnNames{}, "",
                                  is_column_number(flags.id_column));
  const ColumnPicker edge_columns(edges.columns(), "", is_column_number(flags.source_column));
  flags.has_labels = flags.label_columns.empty()
                         ? node_columns.has(label_role(""))
                         : !node_columns.matching(flags.label_columns).empty();
  if ((options.wants_pairs() ? edge_columns : node_columns).matching({flags.split_column}).empty())
    flags.split_column.clear();
  std::erase_if(flags.ignored_columns, [&](const std::string& name) {
    return node_columns.matching({name}).empty() && edge_columns.matching({name}).empty();
  });
}

// The file's features follow any that the node table gave.
void add_feature_file(const ImportOptions& options, KnownNodes& nodes, Dataset& dataset) {
  const std::string name = options.tables.features;
  const Source source(options.file(name), options.scratch_parent);
  const std::optional<NpyArray> dense = dense_array_in(source);
  ArraySet arrays(source);
  const DescribedNodes described =
      dense ? features_in(*dense) : features_in(take_scipy_matrix(arrays));
  if (nodes.file.empty()) {
    dataset.nodes = NodeData::blank(described.nodes);
    for (Count row = 0; row < described.nodes; ++row) nodes.ids.insert(std::to_string(row));
    nodes.file = fmt::format("{}, with {} rows from 0,", name, described.nodes);
  }
  if (described.nodes != dataset.nodes.size()) {
    throw InputError(
        "{} has {} rows, and {} has {}; give one row of features a node, in that order", name,
        described.nodes, nodes.file, dataset.nodes.size());
  }
  if (dense) refuse_label_twin(*dense, dataset, options);
  if (dataset.features.columns > 0)
    dataset.feature_names.add("--features", described.features.columns);
  dataset.features = side_by_side(dataset.features, described.features);
}

void refuse_unnamed_totals(const ListedNodes& listed, const RawDataset& raw) {
  for (const auto& [row, place] : listed.possible_totals) {
    bool named = false;
    raw.edges.ends.for_each([&, node = row](Count /*edge*/, Ends ends) {
      named = named || ends.source == node || ends.destination == node;
    });
    if (named) continue;
    throw InputError("{}: {} has no label and no edge, so it seems to be a total; delete the row",
                     place, quote(text_at(listed.ids.texts(), row)));
  }
}

// A row at the node table's end was taken for a total or a remark, but an edge names it.
struct FooterIsNode : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `last_nodes` are ids that look like footers.
RawDataset read_once(ImportOptions options, const std::set<std::string, std::less<>>& last_nodes,
                     const Notify& notify) {
  const TableOptions& flags = options.tables;
  std::optional<Table> node_table;
  if (!flags.nodes.empty()) node_table.emplace(node_table_request(options), notify);
  Table edge_table(edge_table_request(options), notify);
  if (options.repeats_earlier)
    forget_absent_columns(options, node_table ? &*node_table : nullptr, edge_table);
  require_named_columns(flags, node_table ? &*node_table : nullptr, edge_table);

  RawDataset raw;
  ListedNodes listed;
  std::set<std::string, std::less<>> footers;
  KnownNodes nodes{.ids = listed.ids, .on_unknown = [&](std::string_view id) {
                     if (footers.contains(id) && !last_nodes.contains(id))
                       throw FooterIsNode(std::string(id));
                   }};
  if (node_table) {
    const FooterTest is_data = [&](std::string_view text) {
      footers.emplace(text);
      return last_nodes.contains(text);
    };
    listed = read_node_table(*node_table, options, is_data, raw.dataset, notify);
    nodes.file = flags.nodes.size() == 1 ? flags.nodes[0].string() : "the node table";
  }
  if (!flags.features.empty()) add_feature_file(options, nodes, raw.dataset);
  read_edge_table(edge_table, options, nodes, raw, notify);
  refuse_unnamed_totals(listed, raw);
  return raw;
}

}  // namespace

RawDataset read_tables(const ImportOptions& options, const Notify& notify) {
  for (std::set<std::string, std::less<>> last_nodes;;) {
    try {
      return read_once(options, last_nodes, notify);
    } catch (const FooterIsNode& node) {
      notify(fmt::format("an edge names {}, so it is a node; starting again", quote(node.what())));
      last_nodes.insert(node.what());
    }
  }
}

}  // namespace halognn
