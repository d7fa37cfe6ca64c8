#include "datasets/tables/table_flags.h"

#include "base/error.h"

namespace halognn {
namespace {

// A table's columns go by number if its `first` role does.
ColumnPicker picker_of(const Table* table, const std::string& first) {
  return {table != nullptr ? table->columns() : ColumnNames{}, "", is_column_number(first)};
}

}  // namespace

void forget_absent_columns(ImportOptions& options, const Table* nodes, const Table* edges) {
  TableOptions& flags = options.tables;
  const ColumnPicker node_columns = picker_of(nodes, flags.id_column);
  const ColumnPicker edge_columns = picker_of(edges, flags.source_column);
  const auto is_absent = [&](const std::string& name) {
    return node_columns.matching({name}).empty() && edge_columns.matching({name}).empty();
  };
  flags.has_labels &= flags.label_columns.empty()
                          ? node_columns.has(label_role(""))
                          : !node_columns.matching(flags.label_columns).empty();
  const ColumnPicker& examples =
      nodes == nullptr || (edges != nullptr && options.wants_pairs()) ? edge_columns : node_columns;
  if (examples.matching({flags.split_column}).empty()) flags.split_column.clear();
  if (options.split.empty() && examples.matching({flags.time_column}).empty())
    flags.time_column.clear();
  std::erase_if(flags.ignored_columns, is_absent);
}

void require_named_columns(const TableOptions& flags, const Table* nodes, const Table* edges) {
  const ColumnPicker node_columns = picker_of(nodes, flags.id_column);
  const ColumnPicker edge_columns = picker_of(edges, flags.source_column);
  const std::set<Count> edge_features = edge_columns.matching(flags.edge_feature_columns);
  std::string files;
  for (const Table* table : {nodes, edges}) {
    if (table != nullptr) files += (files.empty() ? "" : " or ") + table->name();
  }
  const auto require = [&](const ColumnNames& names, const char* flag, bool of_features) {
    for (const std::string& name : names) {
      if (!node_columns.matching({name}).empty()) continue;
      const std::set<Count> of_edges = edge_columns.matching({name});
      if (of_edges.empty() || edges == nullptr)
        throw InputError("{} names {}, which is no column of {}; check its spelling", flag,
                         quote(name), files);
      if (of_features && !edge_features.contains(*of_edges.begin()) &&
          of_edges != edge_columns.matching({flags.time_column}))
        throw InputError("{} names {} of {}; name it in --edge-feature-columns too", flag,
                         quote(name), edges->name());
    }
  };
  require(flags.ignored_columns, "--ignore-columns", false);
  require(flags.categorical_columns, "--categorical", true);
  require(flags.date_columns, "--date-columns", true);
}

bool has_time_column(const TableOptions& flags, const Table& table) {
  return !ColumnPicker(table.columns(), "").matching({flags.time_column}).empty();
}

}  // namespace halognn
