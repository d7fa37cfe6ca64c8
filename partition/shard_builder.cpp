#include "partition/shard_builder.h"

#include <limits>

#include "base/error.h"
#include "base/shared_tasks.h"
#include "graph/locality_order.h"

namespace halognn {
namespace {

void require_all_local_ids(const Graph& vertices_of_part) {
  for (Count part = 0; part < vertices_of_part.rows(); ++part)
    require_local_ids(part, vertices_of_part.degree(part));
}

}  // namespace

void require_local_ids(Count part, Count vertices) {
  if (std::in_range<LocalId>(vertices)) return;
  throw InputError("part {} would hold {} vertices, over the limit of {}; use more parts", part,
                   vertices, std::numeric_limits<LocalId>::max());
}

ShardBuilder::ShardBuilder(const Graph& graph, const Assignment& assignment)
    : graph_(graph),
      assignment_(assignment),
      local_ids_(graph.rows()),
      source_numbers_(graph.rows()) {
  const std::vector<PartId>& owners = assignment.owners;
  const std::vector<PackedId> order = locality_order(graph);
  owned_ = group_by_row<PackedId>(assignment.parts, [&](auto emit) {
    for (const PackedId vertex : order) emit(owners[vertex], vertex);
  });
  require_all_local_ids(owned_);
  for (Count part = 0; part < assignment.parts; ++part) {
    LocalId next = 0;
    for (const GlobalId vertex : owned_[part]) local_ids_[vertex] = next++;
  }

  std::vector<std::vector<PackedId>> copies(assignment.parts);
  std::vector<std::vector<PackedId>> partials(assignment.parts);
  auto homes = assignment.edge_homes.begin();
  graph.for_each([&](GlobalId destination, PackedId source) {
    const PartId home = *homes++;
    if (home != owners[source]) copies[home].push_back(source);
    if (home != owners[destination] &&
        (partials[home].empty() || partials[home].back() != destination)) {
      partials[home].push_back(static_cast<PackedId>(destination));
    }
  });
  copies_ = tabulate(std::move(copies));
  partials_ = tabulate(std::move(partials));
}

ShardBuilder::ReplicaTable ShardBuilder::tabulate(std::vector<std::vector<PackedId>> held) const {
  for_each_task(assignment_.parts, [&](Count part) {
    std::vector<PackedId>& vertices = held[part];
    // Places in the list of all owners' vertices have the order that is wanted.
    for (PackedId& vertex : vertices)
      vertex =
          static_cast<PackedId>(owned_.offsets[assignment_.owners[vertex]] + local_ids_[vertex]);
    std::sort(vertices.begin(), vertices.end());
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    for (PackedId& place : vertices) place = owned_.entries[place];
  });
  ReplicaTable table;
  for (std::vector<PackedId>& vertices : held) {
    table.held.entries.insert(table.held.entries.end(), vertices.begin(), vertices.end());
    table.held.end_row();
    vertices = std::vector<PackedId>();
  }
  require_all_local_ids(table.held);
  table.lent = group_by_row<std::pair<PartId, LocalId>>(assignment_.parts, [&](auto emit) {
    table.held.for_each([&](Count holder, GlobalId vertex) {
      emit(assignment_.owners[vertex], {narrow<PartId>(holder), local_ids_[vertex]});
    });
  });
  return table;
}

Replicas ShardBuilder::replicas_of(const ReplicaTable& table, PartId part) const {
  Replicas replicas{.held_offsets = std::vector<Count>(assignment_.parts + 1)};
  std::vector<Count>& offsets = replicas.held_offsets;
  for (const GlobalId vertex : table.held[part]) ++offsets[assignment_.owners[vertex] + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  replicas.lent = group_by_row<LocalId>(assignment_.parts, [&](auto emit) {
    for (const auto& [holder, vertex] : table.lent[part]) emit(holder, vertex);
  });
  return replicas;
}

// Repeated edges keep their order.
void NumberedEdges::sort_rows() {
  if (numbers.empty()) return edges.sort_rows();
#pragma omp parallel for schedule(dynamic, 256)
  for (Count row = 0; row < edges.rows(); ++row) {
    std::vector<std::pair<LocalId, Count>> sorted;
    for (Count at = edges.offsets[row]; at < edges.offsets[row + 1]; ++at)
      sorted.emplace_back(edges.entries[at], numbers[at]);
    std::sort(sorted.begin(), sorted.end());
    for (Count at = edges.offsets[row]; at < edges.offsets[row + 1]; ++at)
      std::tie(edges.entries[at], numbers[at]) = sorted[at - edges.offsets[row]];
  }
}

WeightedCsr NumberedEdges::with_data(const EdgeData& given, EdgeData& rest) && {
  for (const Count edge : numbers) rest.append(given, edge);
  return {std::move(edges), std::exchange(rest.weights, {})};
}

template <class Visit>
void ShardBuilder::for_each_source(PartId part, GlobalId destination, Visit visit) const {
  constexpr Count step = 256;
  std::array<Count, step> edges;
  const Count end = graph_.offsets[destination + 1];
  for (Count first = graph_.offsets[destination]; first < end; first += step) {
    // Without a branch, which nothing could predict.
    Count found = 0;
    for (Count edge = first; edge < std::min(first + step, end); ++edge) {
      edges[found] = edge;
      found += assignment_.edge_homes[edge] == part ? 1 : 0;
    }
    std::array<LocalId, step> sources;
    for (Count at = 0; at < found; ++at) sources[at] = source_numbers_[graph_.entries[edges[at]]];
    for (Count at = 0; at < found; ++at) visit(sources[at]);
  }
}

std::array<NumberedEdges, 2> ShardBuilder::blocks_into(PartId part,
                                                       std::span<const PackedId> destinations,
                                                       bool has_data) const {
  std::array<NumberedEdges, 2> blocks;
  // Calls visit(block, row, place in the row, local source, place in the data), for several rows at
  // once.
  const auto for_each_edge = [&](auto visit) {
    share_rows(std::ssize(destinations), 512, [&](Count first, Count end) {
      for (Count row = first; row < end; ++row) {
        // Rows lie anywhere in the graph, so their starts are announced ahead.
        __builtin_prefetch(&graph_.offsets[destinations[std::min(row + 8, end - 1)]]);
        const Count soon = graph_.offsets[destinations[std::min(row + 4, end - 1)]];
        __builtin_prefetch(assignment_.edge_homes.data() + soon);
        __builtin_prefetch(graph_.entries.data() + soon);
        std::array<Count, 2> places{};
        Count number = has_data ? data_starts_[destinations[row]] : 0;
        for_each_source(part, destinations[row], [&](LocalId source) {
          const int kind = source < 0 ? 1 : 0;
          visit(blocks[kind], row, places[kind]++, source < 0 ? ~source : source, number++);
        });
      }
    });
  };
  for (NumberedEdges& block : blocks) block.edges.offsets.assign(destinations.size() + 1, 0);
  for_each_edge([](NumberedEdges& block, Count row, Count place, LocalId /*source*/,
                   Count /*edge*/) { block.edges.offsets[row + 1] = place + 1; });
  for (auto& [edges, numbers] : blocks) {
    std::partial_sum(edges.offsets.begin(), edges.offsets.end(), edges.offsets.begin());
    edges.entries.resize(edges.size());
    if (has_data) numbers.resize(edges.size());
  }
  for_each_edge([&](NumberedEdges& block, Count row, Count place, LocalId source, Count edge) {
    block.edges.entries[block.edges.offsets[row] + place] = source;
    if (has_data) block.numbers[block.edges.offsets[row] + place] = edge;
  });
  for (NumberedEdges& block : blocks) block.sort_rows();
  return blocks;
}

void ShardBuilder::find_data_starts(PartId part) {
  std::vector<PackedId> destinations(owned_[part].begin(), owned_[part].end());
  destinations.insert(destinations.end(), partials_.held[part].begin(), partials_.held[part].end());
  std::ranges::sort(destinations);
  data_starts_.resize(graph_.rows());
  const auto homes = assignment_.edge_homes.begin();
  Count before = 0;
  for (const GlobalId vertex : destinations) {
    data_starts_[vertex] = before;
    before += std::count(homes + graph_.offsets[vertex], homes + graph_.offsets[vertex + 1], part);
  }
}

ShardTopology ShardBuilder::build(PartId part, const EdgeData& edge_data) {
  const bool has_data = !edge_data.empty();
  if (has_data) find_data_starts(part);
  ShardTopology topology{.dataset_rows = {owned_[part].begin(), owned_[part].end()},
                         .copies = replicas_of(copies_, part),
                         .partials = replicas_of(partials_, part)};
  for (const GlobalId vertex : owned_[part]) topology.in_degrees.push_back(graph_.degree(vertex));
  LocalId next = 0;
  for (const GlobalId vertex : copies_.held[part]) source_numbers_[vertex] = ~next++;
  for (const GlobalId vertex : owned_[part]) source_numbers_[vertex] = local_ids_[vertex];
  auto [owned_to_owned, copy_to_owned] = blocks_into(part, owned_[part], has_data);
  auto [owned_to_partial, copy_to_partial] = blocks_into(part, partials_.held[part], has_data);

  topology.edge_data.features.columns = edge_data.features.columns;
  const auto with_data = [&](NumberedEdges& block) {
    return std::move(block).with_data(edge_data, topology.edge_data);
  };
  topology.edges = {with_data(owned_to_owned), with_data(owned_to_partial),
                    with_data(copy_to_owned), with_data(copy_to_partial)};
  return topology;
}

double ShardBuilder::replication_factor() const {
  Count replicas = graph_.rows();
  std::vector<Count> last_holder(graph_.rows(), -1);
  for (Count part = 0; part < assignment_.parts; ++part) {
    for (const ReplicaTable* table : {&copies_, &partials_}) {
      for (const GlobalId vertex : table->held[part]) {
        if (std::exchange(last_holder[vertex], part) != part) ++replicas;
      }
    }
  }
  return ratio(replicas, graph_.rows());
}

}  // namespace halognn
