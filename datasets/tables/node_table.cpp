#include "datasets/tables/node_table.h"

#include <numeric>

#include "base/error.h"
#include "datasets/ids/named_nodes.h"
#include "datasets/labels/label_twin.h"
#include "datasets/tables/feature_requests.h"
#include "datasets/tables/label_columns.h"
#include "datasets/tables/rival_ids.h"
#include "datasets/tables/split_columns.h"
#include "datasets/tables/stray_rows.h"
#include "datasets/tables/time_column.h"

namespace halognn {
namespace {

ColumnPicker picker_for(const Table& table, const TableOptions& flags) {
  ColumnPicker picker(table.columns(), table.name(), is_column_number(flags.id_column));
  for (const ColumnNames& chosen : {flags.feature_columns,
                                    flags.label_columns,
                                    {flags.split_column, flags.time_column},
                                    flags.key_columns,
                                    flags.categorical_columns,
                                    flags.date_columns})
    picker.reserve(chosen);
  picker.ignore(flags.ignored_columns);
  return picker;
}

// There is none if the rows are to be numbered.
std::optional<Count> take_id_column(const Table& table, ColumnPicker& picker,
                                    const TableOptions& flags) {
  const ColumnRole role = id_role(flags.id_column, flags.node_types[0]);
  if (const auto column = picker.take(role)) return column;
  const bool first = !table.has_header() || is_row_index(picker.name(0));
  if (const auto index = table.index(); index || first)
    return picker.take_at(first ? 0 : *index, "--id-column");
  return flags.needs_ids ? std::optional(picker.require(role)) : std::nullopt;
}

CellStore take_key_columns(ColumnPicker& picker, const ColumnNames& names, ColumnUses& uses) {
  std::vector<Count> columns;
  for (const std::string& name : names)
    uses.add("key", picker.name(columns.emplace_back(picker.share(name, "keys"))));
  return CellStore(std::move(columns), true);
}

std::vector<Count> take_label_columns(ColumnPicker& picker, const TableOptions& flags) {
  if (!flags.has_labels) return {};
  std::vector<Count> columns = picker.take_listed(flags.label_columns, "--label-column");
  if (const auto usual = columns.empty() ? picker.take(label_role("")) : std::nullopt)
    columns = {*usual};
  if (!flags.label_separator.empty() && columns.size() != 1)
    throw InputError("--label-separator needs one label column; name it with --label-column");
  return columns;
}

// Why a column that no flag names is no feature whatever it holds, or else null.
const char* barred_by(const std::string& name, const ImportOptions& options) {
  static const ColumnRole id = id_role("");
  static const ColumnRole label = label_role("");
  if (!options.tables.feature_columns.empty()) return "left out, not being in --feature-columns";
  if (!options.tables.features.empty() || options.random_features > 0)
    return "left out for the given features, unless --feature-columns names it";
  if (is_row_index(name) || id.is_usual(name)) return "left out as ids";
  if (label.is_usual(name)) return "left out as another label, unless --feature-columns names it";
  return plain_column_name(name) == ":ignore" ? "ignored" : nullptr;
}

// The columns that have no role and can be read. A DataFrame's unnamed index needs no mention.
std::vector<Count> spare_columns(const Table& table, const ColumnPicker& picker, ColumnUses& uses) {
  std::vector<Count> spare;
  for (const Count column : picker.untaken()) {
    if (!table.can_be_read(column)) {
      uses.add("left out, as its type is not read", picker.name(column));
    } else if (column != table.index() || !is_row_index(picker.name(column))) {
      spare.push_back(column);
    }
  }
  return spare;
}

std::vector<FeatureRequest> feature_requests(const std::vector<Count>& listed,
                                             const std::vector<Count>& spare,
                                             const ColumnPicker& picker,
                                             const ImportOptions& options, ColumnUses& uses) {
  const TableOptions& flags = options.tables;
  std::vector<FeatureRequest> requests =
      requests_for(listed, FeatureRequest::Use::listed, picker, flags);
  for (FeatureRequest& request : requests_for(spare, FeatureRequest::Use::if_fit, picker, flags)) {
    const char* why =
        request.use == FeatureRequest::Use::if_fit ? barred_by(request.name, options) : nullptr;
    why != nullptr ? uses.add(why, request.name) : requests.push_back(std::move(request));
  }
  return requests;
}

void refuse_label_twin(const TableFeatures& features, const NodeData& nodes,
                       const std::string& file, const Notify& notify) {
  const EncodedColumns& columns = features.columns;
  std::vector<Count> candidates;
  candidates.reserve(features.unasked_values.size());
  for (const auto& [value, name] : features.unasked_values) candidates.push_back(value);
  const auto twin = find_label_twin(columns.rows.blocks(std::max<Count>(columns.width, 1)),
                                    columns.width, candidates, nodes);
  if (!twin) return;
  const std::string name = quote(features.unasked_values.at(twin->column));
  if (twin->may_be_measured) {
    return notify(fmt::format(
        "warning: column {} alone tells the two classes apart; if it is not known before the "
        "label, leave it out with --ignore-columns",
        name));
  }
  throw InputError(
      "{}: column {} merely repeats the label, and would give it away; leave it out with "
      "--ignore-columns, or if it is known before the label, name it and the other features in "
      "--feature-columns",
      file, name);
}

// Of the `spare` columns, those that may have been meant where the row index gives the ids.
std::vector<Count> possible_ids(std::optional<Count> id_column, std::vector<Count> spare,
                                const ColumnPicker& picker, const ImportOptions& options) {
  const TableOptions& flags = options.tables;
  if (!flags.id_column.empty() || !id_column || !is_row_index(picker.name(*id_column))) return {};
  std::set<Count> named = picker.matching(flags.categorical_columns);
  named.merge(picker.matching(flags.date_columns));
  std::erase_if(spare, [&](Count column) {
    return named.contains(column) || is_row_index(picker.name(column));
  });
  return spare;
}

void read_ids(const Batch& batch, std::optional<Count> column, const ColumnPicker& picker,
              const TableOptions& flags, ListedNodes& listed) {
  if (!column) {
    for (Count row = 0; row < batch.size(); ++row)
      listed.ids.insert(std::to_string(listed.ids.size()));
    return;
  }
  const std::string remedy = flags.needs_ids
                                 ? ""
                                 : fmt::format(
                                       "if column {} is not the id, name another in id-column, or "
                                       "list it in ignore-columns to have the rows numbered",
                                       quote(picker.name(*column)));
  batch.require_ids({&*column, 1});
  for (Count row = 0; row < batch.size(); ++row) {
    const std::string_view id = batch.cell(row, *column);
    if (names_a_total(id)) listed.possible_totals.emplace_back(listed.ids.size(), batch.place(row));
    add_new_node(
        listed.ids, id, [&] { return batch.place(row); }, remedy);
  }
}

// A row that a model learns for a numbered node would go to another node in the next table.
void require_ids_or_features(bool has_ids, const Table& table, const TableOptions& flags,
                             const Dataset& dataset) {
  if (has_ids || !dataset.feature_names.names.empty() || !flags.features.empty()) return;
  throw InputError("{} has neither ids nor features; name its ids with id-column", table.name());
}

// Gives the dataset its features, and returns what became of their columns.
ColumnUses finish_features(FeatureColumns& columns, const std::string& file, ListedNodes& listed,
                           Dataset& dataset, const Notify& notify) {
  const auto features = std::make_shared<TableFeatures>(columns.finish(file));
  listed.refuse_twins = [features, file, &notify](const NodeData& known) {
    refuse_label_twin(*features, known, file, notify);
  };
  listed.refuse_twins(dataset.nodes);
  record_columns(*features, "--feature-columns", dataset);
  dataset.features = stored_features({features, &features->columns});
  dataset.feature_names = features->names;
  return features->uses;
}

}  // namespace

TableRequest node_table_request(const ImportOptions& options) {
  const TableOptions& flags = options.tables;
  const bool numbered = is_column_number(flags.id_column);
  const HeaderTest is_header = [&flags, numbered](const ColumnNames& cells) {
    const ColumnPicker picker(cells, "");
    if (picker.has(id_role(numbered ? "" : flags.id_column, flags.node_types[0]))) return true;
    // pandas leaves the id's name empty. The other names then show the header.
    return flags.id_column.empty() && is_row_index(cells[0]) &&
           std::ranges::count(cells, "") <= 1 &&
           picker.has(label_role(flags.label_columns.empty() ? "" : flags.label_columns[0]));
  };
  return {options.files(flags.nodes),
          options.scratch_parent,
          is_header,
          options.no_header,
          numbered,
          flags.id_column.empty() || is_row_index(flags.id_column)};
}

ListedNodes read_node_table(Table& table, const ImportOptions& options, const FooterTest& is_data,
                            Dataset& dataset, const Notify& notify) {
  const TableOptions& flags = options.tables;
  ColumnPicker picker = picker_for(table, flags);
  const std::optional<Count> id_column = take_id_column(table, picker, flags);
  std::vector<Count> label_columns = take_label_columns(picker, flags);
  SplitColumns splits(picker, options.wants_pairs() ? "" : flags.split_column);
  ColumnUses others;
  if (options.wants_pairs()) {
    for (const auto& unused :
         {std::exchange(label_columns, {}), std::exchange(splits, {}).columns()}) {
      for (const Count column : unused)
        others.add("left out, since the examples are pairs", picker.name(column));
    }
  }
  LabelColumns labels(label_columns, !flags.label_columns.empty(), table, options);
  const std::vector<Count> named = picker.take_listed(flags.feature_columns, "--feature-columns");
  ColumnUses uses;
  id_column ? uses.add("id", picker.name(*id_column))
            : uses.add("id, counting from 0", "row number");
  ListedNodes listed{.keys = take_key_columns(picker, flags.key_columns, uses)};
  TimeColumn time(picker, options);
  const std::vector<Count> spare = spare_columns(table, picker, others);
  FeatureColumns columns(feature_requests(named, spare, picker, options, others), flags);
  RivalIds rivals(possible_ids(id_column, spare, picker, options), picker);

  const auto read_batch = [&](const Batch& batch) {
    std::vector<Count> rows(batch.size());
    std::iota(rows.begin(), rows.end(), 0);
    read_ids(batch, id_column, picker, flags, listed);
    for (const Count row : rows) splits.read(batch, row);
    rivals.read(batch);
    labels.read(batch, rows);
    columns.read(batch, rows);
    time.read(batch, rows);
    if (!flags.key_columns.empty()) listed.keys.append(batch, rows);
  };
  table.read(read_batch, is_data);
  if (listed.ids.size() == 0)
    throw InputError("{} has no rows below its header; list the nodes", table.name());
  rivals.refuse_any(table.name());
  if (id_column) note_id_type(dataset, flags.node_types[0], table.given_type(*id_column));
  NodeData& nodes = dataset.nodes = NodeData::blank(listed.ids.size());
  nodes.names = listed.ids.texts();
  listed.times = time.finish(table.name(), uses);
  labels.finish(dataset, uses, notify);
  splits.finish(dataset);
  for (const Count column : splits.columns()) uses.add("split", picker.name(column));
  std::erase_if(listed.possible_totals,
                [&](const auto& total) { return nodes.labels[total.first] != unlabelled; });

  uses.add(finish_features(columns, table.name(), listed, dataset, notify));
  require_ids_or_features(id_column.has_value(), table, flags, dataset);
  for (const ColumnUses& more : {others, picker.ignored()}) uses.add(more);
  uses.report(table.name(), notify);
  return listed;
}

}  // namespace halognn
