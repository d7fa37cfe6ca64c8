#include "datasets/tables/node_table.h"

#include "base/error.h"
#include "datasets/named_nodes.h"
#include "datasets/tables/feature_columns.h"
#include "datasets/tables/label_columns.h"
#include "datasets/tables/split_columns.h"

namespace halognn {
namespace {

Count take_id_column(const Table& table, ColumnPicker& picker, const std::string& chosen) {
  if (const auto column = picker.take(id_role(chosen))) return *column;
  const bool first = !table.has_header() || is_row_index(picker.name(0));
  return first ? picker.take_first("--id-column") : picker.require(id_role(chosen));
}

}  // namespace

IdIndex read_node_table(const ImportOptions& options, Dataset& dataset, ColumnNames& all_columns,
                        const Notify& notify) {
  const TableOptions& flags = options.tables;
  const HeaderTest is_header = [&](const ColumnNames& cells) {
    if (!id_role(flags.id_column).candidates(cells).empty()) return true;
    // pandas leaves the id's name empty. The other names then show the header.
    return flags.id_column.empty() && is_row_index(cells[0]) &&
           std::ranges::count(cells, "") <= 1 &&
           !label_role(flags.label_columns.empty() ? "" : flags.label_columns[0])
                .candidates(cells)
                .empty();
  };
  Table table({input_files(flags.nodes), options.scratch_parent, is_header, flags.no_header,
               is_column_number(flags.id_column)},
              notify);
  all_columns.insert(all_columns.end(), table.columns().begin(), table.columns().end());
  ColumnPicker picker(table.columns(), table.name());
  ColumnNames chosen = flags.feature_columns;
  chosen.insert(chosen.end(), flags.label_columns.begin(), flags.label_columns.end());
  if (!flags.split_column.empty()) chosen.push_back(flags.split_column);
  picker.reserve(chosen);
  picker.ignore(flags.ignored_columns);
  const Count id_column = take_id_column(table, picker, flags.id_column);
  LabelColumns labels(picker, flags);
  SplitColumns splits(picker, flags.split_column);
  FeatureColumns features(picker, options);

  IdIndex ids;
  table.read([&](const Batch& batch) {
    for (Count row = 0; row < batch.size(); ++row) {
      add_new_node(ids, batch.cell(row, id_column), [&] { return batch.place(row); });
      labels.read(batch, row);
      splits.read(batch, row);
    }
    features.read(batch);
  });
  if (ids.size() == 0)
    throw InputError("{} has no rows below its header; list the nodes", table.name());
  dataset.nodes = NodeData::blank(ids.size());
  dataset.nodes.names = ids.texts();
  labels.finish(dataset, notify);
  splits.finish(dataset);
  if (flags.id_column.empty() && is_row_index(picker.name(id_column)))
    features.refuse_rival_ids(picker, table.name());
  const std::vector<Count> used = features.finish(picker, dataset, notify);
  notify(picker.describe({{"id", {id_column}},
                          {"label", labels.columns()},
                          {"split", splits.columns()},
                          {"features", used},
                          {"not used", features.unused()}}));
  return ids;
}

}  // namespace halognn
