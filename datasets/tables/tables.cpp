#include "datasets/tables/tables.h"

#include "base/error.h"
#include "datasets/tables/edge_table.h"
#include "datasets/tables/listed_nodes.h"
#include "datasets/tables/table_flags.h"
#include "datasets/types/declared_tables.h"

namespace halognn {
namespace {

// The node table has turned out to list only one side of a bipartite graph.
struct ListsOneSide : std::exception {};

// The side after which the table's ids or its file are named.
std::optional<std::size_t> side_named_by(const Table& nodes, const TableOptions& flags,
                                         const IdSets& sets) {
  const std::string file = flags.nodes[0].filename();
  for (const std::string& name : {flags.id_column.empty() ? nodes.columns()[0] : flags.id_column,
                                  file.substr(0, file.find('.'))}) {
    if (const auto* side = std::ranges::find(sets, kind_named_by(name)); side != sets.end())
      return side - sets.begin();
  }
  return std::nullopt;
}

// The time column is that of the table that has the examples.
ImportOptions options_for(bool of_nodes, ImportOptions options) {
  if (of_nodes == options.wants_pairs()) options.tables.time_column.clear();
  return options;
}

// The nodes of the other side are the ids that the edges name.
RawDataset read_two_types(const ImportOptions& options, const IdSets& sets, std::size_t listed,
                          const Notify& notify) {
  notify(fmt::format("{} lists the nodes of type {}, and the edges name those of type {}",
                     options.tables.nodes[0].string(), quote(sets[listed]),
                     quote(sets[1 - listed])));
  Declarations tables{
      .nodes = {{.type = sets[0]}, {.type = sets[1]}},
      .edges = {{.source = sets[0], .target = sets[1], .options = options_for(false, options)}}};
  tables.nodes[listed].options = options_for(true, options);
  RawDataset raw = read_declared_tables(tables, options, notify);
  flags_of(raw.dataset)[sides_key] = {sets[0], sets[1]};
  return raw;
}

void refuse_shared_ids(const RawDataset& raw, const IdSets& sets, const std::string& edge_file,
                       const std::string& node_file) {
  const auto shared = node_at_both_ends(raw);
  if (!shared) return;
  throw InputError(
      "{}: the id {} is both a {} and a {}, which {} would make one node; declare a type for each "
      "with --config, or if they are one set, give the columns by number, as in --source-column 1 "
      "--target-column 2",
      edge_file, quote(raw.dataset.nodes.id_of(*shared, *shared)), quote(sets[0]), quote(sets[1]),
      node_file);
}

// With `may_be_one_side`, it gives up as soon as the node table proves not to list both.
RawDataset read_one_table_each(const ImportOptions& options, Table* node_table, Table& edge_table,
                               bool may_be_one_side, Footers& footers, const Notify& notify) {
  const std::optional<IdSets> sets = sides_shown_by(edge_table, options);
  RawDataset raw;
  std::string file;
  ListedNodes listed =
      read_listed_nodes(node_table, options_for(true, options), footers, raw.dataset, file, notify);
  raw.node_times = std::move(listed.times);
  const KnownNodes nodes{listed.ids, file, [&](std::string_view id) {
                           footers.hear_of(id);
                           if (may_be_one_side) throw ListsOneSide();
                         }};
  const auto first_row =
      read_edge_table(edge_table, options_for(false, options), nodes, nodes, raw, notify);
  if (file.empty()) {
    raw.dataset.nodes = nodes_named_by(raw.edges, listed.ids);
    if (first_row) drop_line_of_sizes(raw, *first_row, notify);
    if (sets) keep_sets_apart(raw, *sets, options, notify);
  } else if (sets) {
    if (may_be_one_side && node_at_both_ends(raw)) throw ListsOneSide();
    refuse_shared_ids(raw, *sets, edge_table.name(), file);
  }
  refuse_unnamed_totals(listed.possible_totals, raw);
  return raw;
}

// One attempt, which Footers::settle may repeat.
RawDataset read_once(ImportOptions options, Footers& footers, const Notify& notify) {
  const TableOptions& flags = options.tables;
  std::optional<Table> opened;
  Table* node_table =
      flags.nodes.empty() ? nullptr : &opened.emplace(node_table_request(options), notify);
  Table edge_table(edge_table_request(options), notify);
  if (options.repeats_earlier) forget_absent_columns(options, node_table, &edge_table);
  require_named_columns(flags, node_table, &edge_table);

  const std::optional<IdSets> sets = sides_shown_by(edge_table, options);
  const auto side = sets && node_table != nullptr && options.may_have_types
                        ? side_named_by(*node_table, flags, *sets)
                        : std::nullopt;
  if (!sets || !side)
    return read_one_table_each(options, node_table, edge_table, false, footers, notify);
  try {
    if (options.earlier_sides.empty() &&
        ColumnPicker(node_table->columns(), "").has(id_role(flags.id_column)))
      return read_one_table_each(options, node_table, edge_table, true, footers, notify);
  } catch (const ListsOneSide&) {
    notify("the sources and the targets have ids of their own; starting again");
  }
  return read_two_types(options, *sets, *side, notify);
}

}  // namespace

RawDataset read_tables(const ImportOptions& options, const Notify& notify) {
  return Footers::settle([&](Footers& footers) { return read_once(options, footers, notify); },
                         notify);
}

}  // namespace halognn
