#include "datasets/tables/node_table.h"

#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "datasets/features.h"
#include "datasets/named_nodes.h"
#include "datasets/tables/label_columns.h"
#include "datasets/tables/number_column.h"
#include "datasets/tables/split_columns.h"

namespace halognn {
namespace {

// Fewer rows than this may count or differ by chance.
constexpr Count fewest_telling_rows = 8;

bool counts_rows(const NumberColumn& column) {
  const std::vector<float>& values = column.values();
  Count row = 0;
  return column.width() == 1 && std::ssize(values) >= fewest_telling_rows &&
         (values[0] == 0 || values[0] == 1) && std::ranges::all_of(values, [&](float value) {
           return value == static_cast<float>(row++ + (values[0] == 0 ? 0 : 1));
         });
}

bool could_be_ids(const NumberColumn& column, const std::string& name) {
  std::vector<float> values = column.values();
  std::ranges::sort(values);
  return column.width() == 1 &&
         (std::ssize(values) >= fewest_telling_rows || plain_column_name(name).ends_with("id")) &&
         std::ranges::adjacent_find(values) == values.end() &&
         std::ranges::all_of(values, [](float value) { return value == std::trunc(value); });
}

Count take_id_column(const Table& table, ColumnPicker& picker, const std::string& chosen) {
  if (const auto column = picker.take(id_role(chosen))) return *column;
  const bool first = !table.has_header() || is_row_index(picker.name(0));
  return first ? picker.take_first("--id-column") : picker.require(id_role(chosen));
}

class FeatureColumns {
 public:
  FeatureColumns(ColumnPicker& picker, const ImportOptions& options)
      : listed_(!options.tables.feature_columns.empty()) {
    std::vector<Count> columns =
        picker.take_listed(options.tables.feature_columns, "--feature-columns");
    const bool given_elsewhere = !options.tables.features.empty() || options.random_features > 0;
    const Role id = id_role("");
    const Role label = label_role("");
    for (const Count column : picker.untaken()) {
      // Another id or another label would leak the answer.
      const std::string& name = picker.name(column);
      const bool barred = is_row_index(name) || id.is_usual(name) || label.is_usual(name) ||
                          plain_column_name(name) == ":ignore" ||
                          lower_case(name).ends_with(":string");
      (listed_ || given_elsewhere || barred ? unused_ : columns).push_back(column);
    }
    for (const Count column : columns) columns_.emplace_back(column, picker.name(column));
  }

  void read(const Batch& batch) {
    for (NumberColumn& column : columns_) {
      for (Count row = 0; row < batch.size(); ++row) column.read(batch, row);
    }
  }

  // Returns the columns that are features.
  std::vector<Count> finish(const ColumnPicker& picker, Dataset& dataset) {
    std::vector<Count> used;
    DecimalMarks marks;
    DenseMatrix dense;
    const auto is_unused = [&](const NumberColumn& column) {
      return !listed_ && (!column.is_numeric() || counts_rows(column));
    };
    for (const NumberColumn& column : columns_)
      (is_unused(column) ? unused_ : used).push_back(column.index());
    std::erase_if(columns_, is_unused);
    for (const NumberColumn& column : columns_) {
      column.require_sound(listed_ ? "take the column out of --feature-columns"
                                   : "leave the column out with --ignore-columns");
      marks.add(column.marks());
      dense.columns += column.width();
      const std::string& name = picker.name(column.index());
      dataset.feature_names.push_back(lower_case(name));
    }
    marks.require_one_reading();
    dense.values.reserve(dataset.nodes.size() * dense.columns);
    for (Count row = 0; row < dataset.nodes.size(); ++row) {
      for (const NumberColumn& column : columns_) {
        const auto start = column.values().begin() + row * column.width();
        dense.values.insert(dense.values.end(), start, start + column.width());
      }
    }
    dataset.nodes.features = stored_features(std::move(dense));
    std::ranges::sort(unused_);
    return used;
  }

  // With row numbers for ids, the edges would join the wrong nodes without a sign.
  void refuse_rival_ids(const ColumnPicker& picker, const std::string& file) const {
    for (const NumberColumn& column : columns_) {
      const std::string& name = picker.name(column.index());
      if (listed_ || !could_be_ids(column, name)) continue;
      throw InputError(
          "{}: the ids may be the unnamed first column or {}; pass --id-column with that name or "
          "with '{}'",
          file, quote(name), row_index_name);
    }
  }

  [[nodiscard]] const std::vector<Count>& unused() const { return unused_; }

 private:
  bool listed_;
  std::vector<NumberColumn> columns_;
  std::vector<Count> unused_;
};

}  // namespace

IdIndex read_node_table(const ImportOptions& options, Dataset& dataset, const Notify& notify) {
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
  Table table({flags.nodes, options.scratch_parent, is_header, flags.no_header,
               is_column_number(flags.id_column)},
              notify);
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
  const std::vector<Count> used = features.finish(picker, dataset);
  notify(picker.describe({{"id", {id_column}},
                          {"label", labels.columns()},
                          {"split", splits.columns()},
                          {"features", used},
                          {"not used", features.unused()}}));
  return ids;
}

}  // namespace halognn
