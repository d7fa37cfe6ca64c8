#include "partition/shard_builder.h"

#include <limits>

#include "base/error.h"
#include "graph/locality_order.h"

namespace halognn {
namespace {

void require_local_ids(const Graph& vertices_of_part) {
  for (Count part = 0; part < vertices_of_part.rows(); ++part) {
    if (!std::in_range<LocalId>(vertices_of_part.degree(part))) {
      throw InputError("part {} would hold {} vertices, over the limit of {}; use more parts", part,
                       vertices_of_part.degree(part), std::numeric_limits<LocalId>::max());
    }
  }
}

}  // namespace

ShardBuilder::ShardBuilder(const Graph& graph, const Assignment& assignment,
                           const EdgeData* edge_data)
    : graph_(graph),
      assignment_(assignment),
      edge_data_(edge_data == nullptr || edge_data->empty() ? nullptr : edge_data),
      local_ids_(graph.rows()),
      copy_numbers_(graph.rows()) {
  const std::vector<PartId>& owners = assignment.owners;
  const std::vector<GlobalId> order = locality_order(graph);
  owned_ = group_by_row<GlobalId>(assignment.parts, [&](auto emit) {
    for (const GlobalId vertex : order) emit(owners[vertex], vertex);
  });
  require_local_ids(owned_);
  for (Count part = 0; part < assignment.parts; ++part) {
    LocalId next = 0;
    for (const GlobalId vertex : owned_[part]) local_ids_[vertex] = next++;
  }

  std::vector<std::vector<GlobalId>> copies(assignment.parts);
  std::vector<std::vector<GlobalId>> partials(assignment.parts);
  auto homes = assignment.edge_homes.begin();
  graph.for_each([&](GlobalId destination, GlobalId source) {
    const PartId home = *homes++;
    if (home != owners[source]) copies[home].push_back(source);
    if (home != owners[destination] &&
        (partials[home].empty() || partials[home].back() != destination)) {
      partials[home].push_back(destination);
    }
  });
  copies_ = tabulate(std::move(copies));
  partials_ = tabulate(std::move(partials));
}

ShardBuilder::ReplicaTable ShardBuilder::tabulate(std::vector<std::vector<GlobalId>> held) const {
  const auto place = [&](GlobalId vertex) {
    return std::pair(assignment_.owners[vertex], local_ids_[vertex]);
  };
  ReplicaTable table;
  for (std::vector<GlobalId>& vertices : held) {
    std::sort(vertices.begin(), vertices.end());
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    std::ranges::sort(vertices, {}, place);
    table.held.entries.insert(table.held.entries.end(), vertices.begin(), vertices.end());
    table.held.end_row();
  }
  require_local_ids(table.held);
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
void ShardBuilder::Block::sort_rows() {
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

std::array<ShardBuilder::Block, 2> ShardBuilder::blocks_into(
    PartId part, std::span<const GlobalId> destinations) const {
  std::array<Block, 2> blocks;
  // Calls visit(block, row, place in the row, local source, edge), for several rows at once.
  const auto for_each_edge = [&](auto visit) {
#pragma omp parallel for schedule(dynamic, 512)
    for (Count row = 0; row < std::ssize(destinations); ++row) {
      Count owned = 0;
      Count copied = 0;
      for (Count edge = graph_.offsets[destinations[row]];
           edge < graph_.offsets[destinations[row] + 1]; ++edge) {
        if (assignment_.edge_homes[edge] != part) continue;
        const GlobalId source = graph_.entries[edge];
        assignment_.owners[source] == part
            ? visit(blocks[0], row, owned++, local_ids_[source], edge)
            : visit(blocks[1], row, copied++, copy_numbers_[source], edge);
      }
    }
  };
  for (Block& block : blocks) block.edges.offsets.assign(destinations.size() + 1, 0);
  for_each_edge([](Block& block, Count row, Count place, LocalId /*source*/, Count /*edge*/) {
    block.edges.offsets[row + 1] = place + 1;
  });
  for (auto& [edges, numbers] : blocks) {
    std::partial_sum(edges.offsets.begin(), edges.offsets.end(), edges.offsets.begin());
    edges.entries.resize(edges.size());
    if (edge_data_ != nullptr) numbers.resize(edges.size());
  }
  for_each_edge([&](Block& block, Count row, Count place, LocalId source, Count edge) {
    block.edges.entries[block.edges.offsets[row] + place] = source;
    if (edge_data_ != nullptr) block.numbers[block.edges.offsets[row] + place] = edge;
  });
  for (Block& block : blocks) block.sort_rows();
  return blocks;
}

ShardTopology ShardBuilder::build(PartId part) {
  ShardTopology topology{.dataset_rows = {owned_[part].begin(), owned_[part].end()},
                         .copies = replicas_of(copies_, part),
                         .partials = replicas_of(partials_, part)};
  for (const GlobalId vertex : owned_[part]) topology.in_degrees.push_back(graph_.degree(vertex));
  LocalId next = 0;
  for (const GlobalId vertex : copies_.held[part]) copy_numbers_[vertex] = next++;
  auto [owned_to_owned, copy_to_owned] = blocks_into(part, owned_[part]);
  auto [owned_to_partial, copy_to_partial] = blocks_into(part, partials_.held[part]);
  if (edge_data_ != nullptr) topology.edge_data.features.columns = edge_data_->features.columns;
  const auto with_data = [&](Block& block) {
    for (const Count edge : block.numbers) topology.edge_data.append(*edge_data_, edge);
    return WeightedCsr{std::move(block.edges), std::exchange(topology.edge_data.weights, {})};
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
