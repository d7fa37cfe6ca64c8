#include "datasets/ids/edge_ends.h"

#include "base/error.h"
#include "base/numbers.h"

namespace halognn {
namespace {

// For each node, whether it is a source, and whether a target.
using EndUses = std::array<std::vector<bool>, 2>;

EndUses uses_of_nodes(const RawDataset& raw, Count first_edge) {
  EndUses uses;
  uses.fill(std::vector<bool>(raw.dataset.nodes.size()));
  raw.edges.ends.for_each([&](Count edge, Ends ends) {
    if (edge >= first_edge) uses[0][ends.source] = uses[1][ends.destination] = true;
  });
  return uses;
}

// Appends the used nodes' names, and returns their new rows.
std::vector<PackedId> append_used(const std::vector<bool>& used, const TextColumn& names,
                                  const std::string& prefix, TextColumn& to) {
  std::vector<PackedId> rows(used.size());
  for (Count row = 0; row < std::ssize(used); ++row) {
    if (!used[row]) continue;
    rows[row] = narrow<PackedId>(to.rows());
    append_text(to, prefix + std::string(text_at(names, row)));
  }
  return rows;
}

void renumber(RawDataset& raw, TextColumn names, const std::vector<PackedId>& sources,
              const std::vector<PackedId>& targets) {
  raw.edges.ends.update([&](Ends& ends) {
    ends = {sources[ends.source], targets[ends.destination]};
  });
  raw.dataset.nodes = NodeData::blank(names.rows());
  raw.dataset.nodes.names = std::move(names);
}

void set_sides(Dataset& dataset, const IdSets& sets, Count sources, const Notify& notify) {
  dataset.nodes.types = {{sets[0], 0, sources}, {sets[1], sources, dataset.nodes.size() - sources}};
  flags_of(dataset)[sides_key] = {sets[0], sets[1]};
  notify(fmt::format("the graph is bipartite, so its sources have the type {} and its targets {}",
                     quote(sets[0]), quote(sets[1])));
}

}  // namespace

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
  std::vector<PackedId> places(ids.size());
  for (const auto& [number, row] : order) {
    places[row] = narrow<PackedId>(nodes.names.rows());
    append_text(nodes.names, std::to_string(number));
  }
  edges.ends.update([&](Ends& ends) { ends = {places[ends.source], places[ends.destination]}; });
  return nodes;
}

void drop_line_of_sizes(RawDataset& raw, const std::string& place, const Notify& notify) {
  // In a shorter list, an edge may fit the sizes by chance.
  constexpr Count telling_edges = 8;
  const Count rest = raw.edges.size() - 1;
  if (rest < 2) return;
  const TextColumn& names = raw.dataset.nodes.names;
  const auto number_at = [&](Count row) { return parse_count(text_at(names, row)).value_or(-1); };
  const Ends first = raw.edges.ends.read(0, 1)[0];
  const Count stated_nodes = number_at(first.source);
  const Count stated_edges = number_at(first.destination);
  if (stated_edges != rest && (rest % 2 != 0 || stated_edges != rest / 2)) return;

  auto [used, targets] = uses_of_nodes(raw, 1);
  Count distinct = 0;
  Count largest = 0;
  for (Count row = 0; row < names.rows(); ++row) {
    used[row] = used[row] || targets[row];
    distinct += used[row] ? 1 : 0;
    if (used[row]) largest = std::max(largest, number_at(row));
  }
  const bool fits =
      stated_nodes == distinct || stated_nodes == largest || stated_nodes - 1 == largest;
  const bool telling = rest >= telling_edges;
  if (stated_nodes < distinct || !(used[first.destination] ? fits && telling : fits || telling))
    return;
  if (used[first.destination]) {
    throw InputError(
        "{}: {} and {} may be an edge, or the numbers of nodes and edges; delete the line, or pass "
        "--no-header if it is an edge",
        place, stated_nodes, stated_edges);
  }
  notify(fmt::format("{}: skipped the numbers of nodes and edges, {} and {}", place, stated_nodes,
                     stated_edges));
  raw.edges.keep(
      [edge = 0LL](const EdgeBatch& /*batch*/, Count /*at*/) mutable { return edge++ > 0; });
  TextColumn kept;
  const std::vector<PackedId> rows = append_used(used, names, "", kept);
  renumber(raw, std::move(kept), rows, rows);
}

std::optional<GlobalId> node_at_both_ends(const RawDataset& raw) {
  const auto [sources, targets] = uses_of_nodes(raw, 0);
  for (GlobalId row = 0; row < std::ssize(sources); ++row) {
    if (sources[row] && targets[row]) return row;
  }
  return std::nullopt;
}

void keep_sets_apart(RawDataset& raw, const IdSets& sets, const ImportOptions& options,
                     const Notify& notify) {
  const bool prefixes = !options.may_have_types;
  if (prefixes && options.earlier_sides.empty() && !node_at_both_ends(raw)) return;
  const TextColumn& old_names = raw.dataset.nodes.names;
  const EndUses uses = uses_of_nodes(raw, 0);
  TextColumn names;
  const auto append_side = [&](std::size_t side) {
    return append_used(uses[side], old_names, prefixes ? scoped_id(sets[side], "") : "", names);
  };
  const std::vector<PackedId> sources = append_side(0);
  const Count first_target = names.rows();
  const std::vector<PackedId> targets = append_side(1);
  renumber(raw, std::move(names), sources, targets);
  if (!prefixes) return set_sides(raw.dataset, sets, first_target, notify);
  flags_of(raw.dataset)[id_sets_key] = {sets[0], sets[1]};
}

void set_matrix_sides(RawDataset& raw, std::array<Count, 2> shape, Count first_id,
                      const Notify& notify) {
  NodeData& nodes = raw.dataset.nodes = NodeData::blank(shape[0] + shape[1]);
  for (const Count size : shape) {
    for (Count at = 0; at < size; ++at) append_text(nodes.names, std::to_string(first_id + at));
  }
  raw.edges.ends.update([&](Ends& ends) { ends.destination += narrow<PackedId>(shape[0]); });
  set_sides(raw.dataset, {"row", "column"}, shape[0], notify);
}

}  // namespace halognn
