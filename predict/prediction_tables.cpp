#include "predict/prediction_tables.h"

#include <fmt/ranges.h>

#include "datasets/input/npy.h"
#include "tasks/best_targets.h"

namespace halognn {
namespace {

Count rows_per_round(Count columns) {
  constexpr Count most_lines = 1 << 18;
  constexpr Count most_numbers = 1 << 22;
  return std::min(most_lines, divide_up(most_numbers, std::max<Count>(columns, 1)));
}

// Collective. The result gives the id of each of the targets.
std::function<std::string(Count)> ids_of(const PlacedGraph& graph,
                                         std::span<const NodePlace> targets) {
  const auto own_id = [&graph](LocalId vertex) { return graph.local().id_of(vertex); };
  TargetRoute route = route_to(graph.ranks(), targets, graph.nodes().size());
  TextColumn foreign = foreign_ids(graph.ranks(), route, own_id);
  return [own_id, places = std::move(route.places), foreign = std::move(foreign)](Count target) {
    const LocalId place = places[target];
    return place < 0 ? std::string(text_at(foreign, ~place)) : own_id(place);
  };
}

}  // namespace

OutputRows node_rows(const PlacedGraph& graph, const TableForm& form, const std::string& only) {
  OutputRows rows{"id", graph.dataset_rows(), graph.dataset().nodes,
                  [&](LocalId vertex) { return form.cell(graph.local().id_of(vertex)); }};
  const NodeTypes& types = graph.dataset().node_types;
  if (types.empty()) return rows;
  rows.type = [&](LocalId vertex) {
    return form.cell(types[type_at(types, graph.dataset_rows()[vertex])].name);
  };
  if (only.empty()) return rows;
  const NodeType& type = *std::ranges::find(types, only, &NodeType::name);
  rows.total = type.nodes;
  for (GlobalId& row : rows.numbers) row = type.has(row) ? row - type.first_row : rows.total;
  return rows;
}

OutputRows pair_rows(const PlacedGraph& graph, Count total, const TableForm& form) {
  const LocalGraph& local = graph.local();
  return {"source,target", local.pairs.numbers, total,
          [&, target_id = ids_of(graph, local.pairs.targets)](LocalId pair) {
            return form.cell(local.id_of(local.pairs.sources[pair])) + ',' +
                   form.cell(target_id(pair));
          }};
}

void write_predictions(Communicator& ranks, const ByteSink& sink, const OutputRows& rows,
                       const PredictionColumns& columns, const Outputs& outputs) {
  ranks.on_root(
      [&] { sink(fmt::format("{},{}{}", rows.header, columns.header, rows.header_end())); });
  const auto line = [&](LocalId row) {
    return fmt::format("{},{}{}", rows.ids(row), columns.cells(outputs, row), rows.line_end(row));
  };
  write_in_dataset_order(ranks, sink, rows.numbers, rows.total, rows_per_round(columns.numbers),
                         line);
}

void write_matrix(Communicator& ranks, const ByteSink& sink, bool is_table, const OutputRows& rows,
                  std::span<const float> values, const std::vector<std::string>& names,
                  const TableForm& form) {
  const Count columns = std::ssize(names);
  ranks.on_root([&] {
    std::string header = rows.header;
    for (const std::string& name : names) header += ',' + form.cell(name);
    sink(is_table ? header + rows.header_end() : npy_float_header(rows.total, columns));
  });
  const auto record = [&](LocalId at) {
    const auto row = values.subspan(at * columns, columns);
    if (!is_table) return std::string(reinterpret_cast<const char*>(row.data()), row.size_bytes());
    return fmt::format("{},{}{}", rows.ids(at), fmt::join(row, ","), rows.line_end(at));
  };
  write_in_dataset_order(ranks, sink, rows.numbers, rows.total, rows_per_round(columns), record);
}

Count write_best_targets(const ByteSink& sink, const PlacedGraph& graph, const Outputs& outputs,
                         Count most, const TableForm& form) {
  Communicator& ranks = graph.ranks();
  const LocalGraph& local = graph.local();
  std::vector<LocalId> sources;
  std::vector<GlobalId> numbers;
  for (LocalId vertex = 0; vertex < local.nodes.size(); ++vertex) {
    if (!local.nodes.may_be_source(vertex)) continue;
    sources.push_back(vertex);
    numbers.push_back(local.dataset_rows[vertex]);
  }
  BestTargets best(ranks, local, local.links.targets, sources, most);
  best.offer_all(ranks, outputs.embeddings, outputs.width);

  BasicCsr<NodePlace> targets;
  for (Count source = 0; source < std::ssize(sources); ++source, targets.end_row()) {
    for (const ScoredTarget& target : best.of(source)) targets.entries.push_back(target.place);
  }
  const auto target_id = ids_of(graph, std::exchange(targets.entries, {}));
  const auto lines = [&](LocalId source) {
    const std::string id = form.cell(local.id_of(sources[source]));
    std::string text;
    Count rank = 0;
    for (const ScoredTarget& target : best.of(source)) {
      const std::string other = form.cell(target_id(targets.offsets[source] + rank++));
      fmt::format_to(std::back_inserter(text), "{},{},{},{}\n", id, rank, other, target.score);
    }
    return text;
  };
  ranks.on_root([&] { sink("source,rank,target,score\n"); });
  const Count nodes = graph.dataset().nodes;
  write_in_dataset_order(ranks, sink, numbers, nodes,
                         divide_up(rows_per_round(1), std::min(most, nodes)), lines);
  std::array written{targets.size()};
  ranks.sum(written);
  return written[0];
}

}  // namespace halognn
