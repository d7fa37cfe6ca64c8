#include "datasets/tables/edge_table.h"

#include "base/error.h"
#include "datasets/input/marks.h"
#include "datasets/labels/classes.h"
#include "datasets/tables/edge_examples.h"
#include "datasets/tables/endpoints.h"
#include "datasets/tables/feature_requests.h"
#include "datasets/tables/time_column.h"

namespace halognn {
namespace {

bool is_numbered(const TableOptions& flags) {
  return is_column_number(flags.source_column) && is_column_number(flags.target_column);
}

// Within one type of node, its name cannot tell the ends apart.
std::array<ColumnRole, 2> end_roles(const TableOptions& flags) {
  const auto& [source, target] = flags.node_types;
  return {source_role(flags.source_column, source == target ? "" : source),
          target_role(flags.target_column, source == target ? "" : target)};
}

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
  if (by_position && table.columns_in_files() > 2 && flags.weight_column.empty() &&
      flags.type_column.empty() && flags.edge_feature_columns.empty() &&
      flags.edge_label_column.empty() && flags.time_column.empty()) {
    throw InputError(
        "{} has {} columns and no header, so their meaning is unknown; number them from 1 with "
        "--source-column, --target-column and --weight-column",
        table.name(), table.columns_in_files());
  }
  picker.reserve({flags.source_column, flags.target_column, flags.weight_column, flags.type_column,
                  flags.edge_label_column, flags.time_column});
  picker.reserve(flags.edge_feature_columns);
  picker.ignore(flags.ignored_columns);
  const auto ends = by_position ? std::array{source_role("1"), target_role("2")} : end_roles(flags);
  EdgeColumns columns{{picker.require(ends[0]), picker.require(ends[1])}};
  if (!options.drop_weights) columns.weight = picker.take(weight_role(flags.weight_column));
  if (flags.has_types) columns.type = picker.take(type_role(flags.type_column));
  const bool usual_type =
      columns.type && flags.type_column.empty() && lower_case(picker.name(*columns.type)) == "type";
  columns.direction =
      usual_type ? columns.type : picker.take({"direction", "--ignore-columns", {{"type"}}});
  columns.features = picker.take_listed(flags.edge_feature_columns, "--edge-feature-columns");
  return columns;
}

std::vector<FeatureRequest> weight_request(const EdgeColumns& columns, const ColumnPicker& picker) {
  if (!columns.weight) return {};
  return {{*columns.weight, picker.name(*columns.weight), FeatureRequest::Use::weights}};
}

// What the rows say beyond their ends.
class EdgeDetails {
 public:
  EdgeDetails(const EdgeColumns& columns, const ColumnPicker& picker, const TableOptions& flags)
      : columns_(columns),
        weights_(weight_request(columns, picker), flags),
        features_(requests_for(columns.features, FeatureRequest::Use::listed, picker, flags),
                  flags) {}

  void read(const Batch& batch, const std::vector<Count>& rows, SpooledEdgeData& data) {
    weights_.read(batch, rows);
    features_.read(batch, rows);
    if (!columns_.type && !columns_.direction) return;
    for (const Count row : rows) {
      if (columns_.type) data.types.push_back(type_of(batch, row));
      if (columns_.direction)
        two_way_.push_back(is_one_of(batch.cell(row, *columns_.direction), {"undirected"}));
    }
  }

  // Returns the uses of the features' columns.
  ColumnUses finish(RawDataset& raw, const std::string& file, const Notify& notify) {
    SpooledEdgeData& data = raw.edges.data;
    data.weights = weights_.finish(file).columns.rows;
    TableFeatures features = features_.finish(file);
    record_columns(features, "--edge-feature-columns", raw.dataset);
    data.feature_columns = features.columns.features();
    if (data.feature_columns > 0) data.features = Spool<float>(features.columns.dense_blocks());
    raw.dataset.edge_feature_names = std::move(features.names);

    std::vector<std::string> names = renumber_in_order(types_, data.types);
    const auto is_direction = [](const std::string& type) {
      return is_one_of(type, {"directed", "undirected"});
    };
    if (std::ranges::all_of(names, is_direction)) data.types = {};
    if (!data.types.empty()) raw.dataset.edge_type_names = std::move(names);
    if (const Count two_way = std::count(two_way_.begin(), two_way_.end(), true); two_way > 0) {
      add_times_of_reverses(raw);
      raw.edges.add_reverses([&](Count edge) -> bool { return two_way_[edge]; });
      notify(fmt::format("{} edges are marked Undirected, and run both ways", two_way));
    }
    return features.uses;
  }

 private:
  void add_times_of_reverses(RawDataset& raw) const {
    Spool<double>& times = raw.edge_times.values;
    if (times.empty()) return;
    for (Count first = 0; first < raw.edges.size(); first += block_values) {
      const Count size = std::min(block_values, raw.edges.size() - first);
      const std::vector<Ends> ends = raw.edges.ends.read(first, size);
      const std::vector<double> own = times.read(first, size);
      for (Count at = 0; at < size; ++at) {
        if (two_way_[first + at] && ends[at].source != ends[at].destination)
          times.push_back(own[at]);
      }
    }
  }

  std::int32_t type_of(const Batch& batch, Count row) {
    const std::string_view cell = trimmed(batch.cell(row, *columns_.type));
    const GlobalId spelling = spellings_.insert(cell);
    if (spelling < std::ssize(type_of_spelling_)) return type_of_spelling_[spelling];
    const std::string name = is_surely_missing(cell) ? "" : composed(cell);
    if (types_.find(name) == IdIndex::absent && name.size() > 1) {
      const auto [first, fresh] = first_spellings_.emplace(spelling_key(name), name);
      if (!fresh && !is_one_of(name, {"directed", "undirected"})) {
        throw InputError(
            "{}: a type of edge is spelt both {} and {}; spell it one way, or leave the column out "
            "with --ignore-columns",
            batch.place(row), quote(name), quote(first->second));
      }
    }
    type_of_spelling_.push_back(narrow<std::int32_t>(types_.insert(name)));
    if (types_.size() > max_edge_types) {
      throw InputError(
          "{}: the edge types pass the limit of {}; leave their column out with --ignore-columns",
          batch.place(row), max_edge_types);
    }
    return type_of_spelling_.back();
  }

  EdgeColumns columns_;
  FeatureColumns weights_;
  FeatureColumns features_;
  IdIndex spellings_;
  std::vector<std::int32_t> type_of_spelling_;
  std::map<std::string, std::string> first_spellings_;
  IdIndex types_;
  std::vector<bool> two_way_;
};

ColumnUses uses_of(const EdgeColumns& columns, const ColumnPicker& picker,
                   const ColumnUses& others) {
  ColumnUses uses;
  uses.add("source", picker.name(columns.ends[0]));
  uses.add("target", picker.name(columns.ends[1]));
  if (columns.weight) uses.add("weight", picker.name(*columns.weight));
  if (columns.type) uses.add("type", picker.name(*columns.type));
  if (columns.direction && columns.direction != columns.type)
    uses.add("direction", picker.name(*columns.direction));
  uses.add(others);
  for (const Count column : picker.untaken())
    uses.add("not used, unless --edge-feature-columns names it", picker.name(column));
  uses.add(picker.ignored());
  return uses;
}

}  // namespace

TableRequest edge_table_request(const ImportOptions& options) {
  const TableOptions& flags = options.tables;
  const HeaderTest is_header = [&flags](const ColumnNames& cells) {
    if (!is_numbered(flags)) {
      const ColumnPicker picker(cells, "");
      return std::ranges::all_of(end_roles(flags),
                                 [&](const ColumnRole& role) { return picker.has(role); });
    }
    const std::array roles{source_role(""), target_role(""), id_role("")};
    return std::ranges::count_if(cells, [&](const std::string& cell) {
             return std::ranges::any_of(
                 roles, [&](const ColumnRole& role) { return role.is_usual(cell); });
           }) > 1;
  };
  return {options.files(flags.edges), options.scratch_parent, is_header, options.no_header,
          is_numbered(flags)};
}

std::optional<IdSets> sides_shown_by(const Table& table, const ImportOptions& options) {
  std::optional<IdSets> sets = id_sets_of_comment(table.title());
  if (!sets && !is_numbered(options.tables)) {
    ColumnPicker picker(table.columns(), table.name());
    const auto [source, target] = take_edge_columns(table, picker, options).ends;
    sets = id_sets_of_columns(picker.name(source), picker.name(target));
  }
  return sides_of(std::move(sets), options);
}

std::optional<std::string> read_edge_table(Table& table, const ImportOptions& options,
                                           const KnownNodes& sources, const KnownNodes& targets,
                                           RawDataset& raw, const Notify& notify) {
  ColumnPicker picker(table.columns(), table.name(), is_numbered(options.tables));
  const EdgeColumns columns = take_edge_columns(table, picker, options);
  EdgeExamples examples(table, picker, options);
  TimeColumn time(picker, options);
  Endpoints endpoints(sources, targets, options.drop_dangling);
  EdgeDetails details(columns, picker, options.tables);
  std::string first_place;
  const auto read_batch = [&](const Batch& batch) {
    if (first_place.empty()) first_place = batch.place(0);
    const std::vector<Count>& rows = endpoints.read(batch, columns.ends, raw.edges);
    details.read(batch, rows, raw.edges.data);
    examples.read(batch, rows, raw);
    time.read(batch, rows);
  };
  table.read(read_batch, [&](std::string_view text) {
    return sources.ids.find(text) != IdIndex::absent || targets.ids.find(text) != IdIndex::absent;
  });
  if (first_place.empty())
    throw InputError("{} has no rows below its header, and so no edges; export it again",
                     table.name());
  endpoints.finish(raw.edges, notify);
  const IdSets& declared = options.tables.node_types;
  const IdSets types =
      declared[0].empty() ? sides_shown_by(table, options).value_or(declared) : declared;
  for (const std::size_t side : {0, 1}) {
    if ((side == 0 ? sources : targets).file.empty())
      note_id_type(raw.dataset, types.at(side), table.given_type(columns.ends.at(side)));
  }
  ColumnUses others;
  raw.edge_times = time.finish(table.name(), others);
  others.add(details.finish(raw, table.name(), notify));
  examples.finish(raw, others, notify);
  uses_of(columns, picker, others).report(table.name(), notify);
  const bool is_bare = !table.has_header() && !options.no_header && !examples.has_columns() &&
                       options.tables.time_column.empty();
  return is_bare ? std::optional(first_place) : std::nullopt;
}

}  // namespace halognn
