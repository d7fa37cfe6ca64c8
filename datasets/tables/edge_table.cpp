#include "datasets/tables/edge_table.h"

#include <cmath>

#include "base/error.h"
#include "datasets/dangling_edges.h"
#include "datasets/input/numbers.h"
#include "datasets/tables/number_columns.h"

namespace halognn {
namespace {

// Turns a batch's ids into rows.
class Endpoints {
 public:
  Endpoints(IdIndex& ids, const std::string& node_file, bool drop_dangling)
      : ids_(ids), closed_(!node_file.empty()), dangling_(drop_dangling, node_file) {}

  // Returns the batch's rows that became edges.
  const std::vector<Count>& read(const Batch& batch, std::array<Count, 2> columns,
                                 EdgeList& edges) {
    // Lookups miss the cache, so they are announced this far ahead.
    constexpr Count lookahead = 32;
    keys_.clear();
    for (Count row = 0; row < batch.size(); ++row) {
      for (const Count column : columns) keys_.push_back(IdIndex::key_of(batch.cell(row, column)));
    }
    keys_.resize(keys_.size() + lookahead);
    kept_.clear();
    for (Count row = 0; row < batch.size(); ++row) {
      std::array<GlobalId, 2> ends{};
      for (const Count side : {0, 1}) {
        const IdIndex::Key* key = &keys_[2 * row + side];
        ids_.prefetch(key[lookahead]);
        ends[side] = ids_.find(*key);
        if (ends[side] == IdIndex::absent) ends[side] = meet(batch, row, columns[side]);
      }
      if (ends[0] == IdIndex::absent || ends[1] == IdIndex::absent) {
        dangling_.add(batch.cell(row, columns[ends[0] == IdIndex::absent ? 0 : 1]),
                      [&] { return batch.place(row); });
        continue;
      }
      edges.add(ends[0], ends[1]);
      kept_.push_back(row);
    }
    return kept_;
  }

  void finish(Count edges, const Notify& notify) const {
    dangling_.settle(edges, notify);
    const Count numbers = ids_.size() - suspects_.count - words_.count;
    if (suspects_.count > 0 && words_.count == 0 && suspects_.count < numbers) {
      throw InputError(
          "{} is no node number, as the other ids are; correct it, or list the nodes with --nodes",
          suspects_.first);
    }
    // So few come from a footer or a stray header.
    if (words_.count > 0 && words_.count <= 2 && words_.count < numbers)
      notify(fmt::format("warning: {} is a node, though the other ids are numbers", words_.first));
  }

 private:
  struct Oddity {
    std::string first;
    Count count = 0;
  };

  // Numbers that passed through floats come back as 7.0 or 1e+05, beside another column's 7.
  void refuse_twin(std::string_view id, double number, const Batch& batch, Count row) {
    const bool is_float = id.find_first_of(".+") != std::string_view::npos && id[0] != '+';
    has_floats_ |= is_float;
    if ((!has_floats_ && !closed_) || number != std::trunc(number)) return;
    const std::string twin = is_float ? fmt::format("{:.0f}", number) : fmt::format("{}.0", id);
    if (ids_.find(twin) == IdIndex::absent) return;
    throw InputError(
        "{}: the id {} is written {} elsewhere, and ids are text; save them as integers throughout",
        batch.place(row), quote(id), quote(twin));
  }

  GlobalId meet(const Batch& batch, Count row, Count column) {
    const std::string_view id = batch.cell(row, column);
    const std::optional<double> number = parse_number(id);
    if (number) refuse_twin(id, *number, batch, row);
    if (closed_) return IdIndex::absent;
    if (id.empty())
      throw InputError("{}: an end of the edge is empty; give both, or remove the row",
                       batch.place(row));
    const auto note = [&](Oddity& oddity) {
      if (oddity.count++ == 0) oddity.first = fmt::format("{}: {}", batch.place(row), quote(id));
    };
    const bool lost_digits = number && id.find('+') != std::string_view::npos && id[0] != '+';
    if (is_missing_number(id) || number.value_or(0) < 0 || id.starts_with('#') || lost_digits) {
      note(suspects_);
    } else if (!number) {
      note(words_);
    }
    return ids_.insert(id);
  }

  IdIndex& ids_;
  bool closed_;
  DanglingEdges dangling_;
  std::vector<IdIndex::Key> keys_;
  std::vector<Count> kept_;
  Oddity suspects_;
  Oddity words_;
  bool has_floats_ = false;
};

struct EdgeColumns {
  std::array<Count, 2> ends;
  std::optional<Count> weight;
  std::optional<Count> type;
  std::optional<Count> direction;  // Gephi's Type column, which may say Undirected.
  std::vector<Count> features;
};

EdgeColumns take_edge_columns(const Table& table, ColumnPicker& picker,
                              const ImportOptions& options) {
  const TableOptions& flags = options.tables;
  const bool by_position =
      !table.has_header() && flags.source_column.empty() && flags.target_column.empty();
  if (by_position && table.columns().size() > 2 && flags.weight_column.empty() &&
      flags.type_column.empty() && flags.edge_feature_columns.empty()) {
    throw InputError(
        "{} has {} columns and no header, so their meaning is unknown; number them from 1 with "
        "--source-column, --target-column and --weight-column",
        table.name(), table.columns().size());
  }
  ColumnNames chosen{flags.source_column, flags.target_column, flags.weight_column,
                     flags.type_column};
  std::erase(chosen, "");
  chosen.insert(chosen.end(), flags.edge_feature_columns.begin(), flags.edge_feature_columns.end());
  picker.reserve(chosen);
  picker.ignore(flags.ignored_columns);
  EdgeColumns columns{{picker.require(source_role(by_position ? "1" : flags.source_column)),
                       picker.require(target_role(by_position ? "2" : flags.target_column))}};
  if (!options.drop_weights) columns.weight = picker.take(weight_role(flags.weight_column));
  columns.type = picker.take(type_role(flags.type_column));
  const bool usual_type =
      columns.type && flags.type_column.empty() && lower_case(picker.name(*columns.type)) == "type";
  columns.direction =
      usual_type ? columns.type : picker.take({"direction", "--ignore-columns", {{"type"}}});
  columns.features = picker.take_listed(flags.edge_feature_columns, "--edge-feature-columns");
  return columns;
}

// What the rows say beyond their ends.
class EdgeDetails {
 public:
  EdgeDetails(const EdgeColumns& columns, const ColumnPicker& picker) : columns_(columns) {
    for (const Count column : columns.features) features_.add(column, picker.name(column));
  }

  void read(const Batch& batch, const std::vector<Count>& rows, SpooledEdgeData& data) {
    for (const Count row : rows) read_row(batch, row, data);
    features_.read(batch, rows);
  }

  void finish(RawDataset& raw, const Notify& notify) {
    SpooledEdgeData& data = raw.edges.data;
    std::vector<Count> places(features_.size());
    std::iota(places.begin(), places.end(), 0);
    const auto [width, values] =
        features_.side_by_side(places, marks_, "take the column out of --edge-feature-columns");
    data.feature_columns = width;
    data.features = Spool<float>(values);
    std::vector<std::string> names = renumber_in_order(types_, data.types);
    const auto is_direction = [](const std::string& type) {
      return lower_case(type) == "directed" || lower_case(type) == "undirected";
    };
    if (std::ranges::all_of(names, is_direction)) data.types = {};
    if (!data.types.empty()) raw.dataset.edge_type_names = std::move(names);
    if (const Count two_way = std::count(two_way_.begin(), two_way_.end(), true); two_way > 0) {
      raw.edges.add_reverses([&](Count edge) -> bool { return two_way_[edge]; });
      notify(fmt::format("{} edges are marked Undirected, and run both ways", two_way));
    }
  }

 private:
  void read_row(const Batch& batch, Count row, SpooledEdgeData& data) {
    if (columns_.weight) {
      const std::string_view cell = trimmed(batch.cell(row, *columns_.weight));
      const Place place = [&] { return batch.place(row); };
      const auto value = marks_.parse(cell, batch, row);
      data.weights.push_back(value ? checked_weight(*value, place) : parse_weight(cell, place));
    }
    if (columns_.type) {
      data.types.push_back(narrow<std::int32_t>(types_.insert(batch.cell(row, *columns_.type))));
      if (types_.size() > max_edge_types) {
        throw InputError(
            "{}: the edge types pass the limit of {}; leave their column out with --ignore-columns",
            batch.place(row), max_edge_types);
      }
    }
    if (columns_.direction)
      two_way_.push_back(lower_case(batch.cell(row, *columns_.direction)) == "undirected");
  }

  EdgeColumns columns_;
  DecimalMarks marks_;
  IdIndex types_;
  NumberColumns features_;
  std::vector<bool> two_way_;
};

std::vector<Count> listed(const std::optional<Count>& column) {
  return column ? std::vector{*column} : std::vector<Count>{};
}

}  // namespace

void read_edge_table(const ImportOptions& options, const std::string& node_file, IdIndex& ids,
                     RawDataset& raw, ColumnNames& all_columns, const Notify& notify) {
  const TableOptions& flags = options.tables;
  const HeaderTest is_header = [&](const ColumnNames& cells) {
    return !source_role(flags.source_column).candidates(cells).empty() &&
           !target_role(flags.target_column).candidates(cells).empty();
  };
  Table table({input_files(flags.edges), options.scratch_parent, is_header, flags.no_header,
               is_column_number(flags.source_column) && is_column_number(flags.target_column)},
              notify);
  all_columns.insert(all_columns.end(), table.columns().begin(), table.columns().end());
  ColumnPicker picker(table.columns(), table.name());
  const EdgeColumns columns = take_edge_columns(table, picker, options);
  notify(picker.describe({{"source", {columns.ends[0]}},
                          {"target", {columns.ends[1]}},
                          {"weight", listed(columns.weight)},
                          {"type", listed(columns.type)},
                          {"features", columns.features},
                          {"not used", picker.untaken()}}));
  for (const Count column : columns.features)
    raw.dataset.edge_feature_names.push_back(lower_case(picker.name(column)));
  Endpoints endpoints(ids, node_file, options.drop_dangling);
  EdgeDetails details(columns, picker);
  const bool has_details =
      columns.weight || columns.type || columns.direction || !columns.features.empty();
  table.read([&](const Batch& batch) {
    const std::vector<Count>& kept = endpoints.read(batch, columns.ends, raw.edges);
    if (has_details) details.read(batch, kept, raw.edges.data);
  });
  endpoints.finish(raw.edges.size(), notify);
  details.finish(raw, notify);
}

}  // namespace halognn
