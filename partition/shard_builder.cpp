#include "partition/shard_builder.h"

#include <limits>

#include "base/error.h"
#include "base/shared_tasks.h"
#include "graph/locality_order.h"

namespace halognn {
namespace {

constexpr PackedId no_row = max_nodes;

// Where each row of a part's edges starts in their data, which has the graph's order.
std::vector<Count> data_starts_of(const PartEdges& edges) {
  std::vector<PackedId> rows(edges.destinations.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](PackedId row) { return edges.destinations[row]; });
  std::vector<Count> starts(rows.size());
  Count before = 0;
  for (const PackedId row : rows)
    starts[row] = std::exchange(before, before + edges.sources.degree(row));
  return starts;
}

}  // namespace

void require_local_ids(Count part, Count vertices) {
  if (std::in_range<LocalId>(vertices)) return;
  throw InputError("part {} would hold {} vertices, over the limit of {}; use more parts", part,
                   vertices, std::numeric_limits<LocalId>::max());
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

ShardBuilder::ShardBuilder(SpreadGraph graph, Assignment assignment)
    : ranks_(graph.ranks),
      edges_(graph, assignment),
      offsets_(std::move(graph.offsets)),
      owners_(std::move(assignment.owners)) {
  graph.held = {};
  assignment.edge_homes = std::vector<PartId>();
  std::vector<PackedId> orders;
  ranks_.together([&] {
    owned_ = indices_by_value(owners_, assignment.parts);
    source_numbers_.resize(owners_.size());
    edge_rows_.resize(owners_.size());
    local_ids_.resize(owners_.size());
    copies_.held = partials_.held = std::vector<std::vector<PackedId>>(assignment.parts);
    for (const PartId part : own_parts(ranks_, assignment.parts)) {
      const std::vector<PackedId> order = survey(part, owned_[part]);
      orders.insert(orders.end(), order.begin(), order.end());
    }
  });
  std::vector<Count> next = owned_.offsets;
  for (const PackedId vertex : ranks_.joined(std::move(orders))) {
    const PartId part = owners_[vertex];
    local_ids_[vertex] = static_cast<LocalId>(next[part] - owned_.offsets[part]);
    owned_.entries[next[part]++] = vertex;
  }
  tabulate(copies_);
  tabulate(partials_);
}

void ShardBuilder::index_rows(const PartEdges& edges, std::span<const PackedId> members) {
  for (const PackedId vertex : members) edge_rows_[vertex] = no_row;
  for (PackedId row = 0; row < edges.destinations.size(); ++row)
    edge_rows_[edges.destinations[row]] = row;
}

std::vector<PackedId> ShardBuilder::survey(PartId part, std::span<const PackedId> members) {
  require_local_ids(part, std::ssize(members));
  PartEdges edges = edges_.of_part(part);
  // Until the vertices are in order, a copy is marked with the last part that was found to hold it.
  const LocalId held_here = ~LocalId{part};
  for (LocalId place = 0; place < std::ssize(members); ++place)
    source_numbers_[members[place]] = place;
  for (const PackedId source : edges.sources.entries) {
    if (source_numbers_[source] == held_here || owners_[source] == part) continue;
    source_numbers_[source] = held_here;
    copies_.held[part].push_back(source);
  }
  std::ranges::copy_if(edges.destinations, std::back_inserter(partials_.held[part]),
                       [&](PackedId vertex) { return owners_[vertex] != part; });
  require_local_ids(part,
                    std::max(std::ssize(copies_.held[part]), std::ssize(partials_.held[part])));

  index_rows(edges, members);
  Csr interior = std::move(blocks_into(edges, members, {})[0].edges);
  edges = {};
  std::vector<PackedId> order = locality_order(
      {std::move(interior.offsets), {interior.entries.begin(), interior.entries.end()}});
  for (PackedId& place : order) place = members[place];
  return order;
}

void ShardBuilder::tabulate(ReplicaTable& table) const {
  struct Loan {
    PartId owner;
    PartId holder;
    LocalId vertex;
  };
  for_each_task(owned_.rows(), [&](Count part) {
    std::vector<PackedId>& vertices = table.held[part];
    // Places in the list of all owners' vertices have the order that is wanted.
    for (PackedId& vertex : vertices)
      vertex = static_cast<PackedId>(owned_.offsets[owners_[vertex]] + local_ids_[vertex]);
    std::sort(vertices.begin(), vertices.end());
    for (PackedId& place : vertices) place = owned_.entries[place];
  });
  std::vector<std::vector<Loan>> loans(ranks_.size());
  for (const PartId holder : own_parts(ranks_, owned_.rows())) {
    for (const PackedId vertex : table.held[holder])
      loans[rank_of_part(ranks_, owners_[vertex])].push_back(
          {owners_[vertex], holder, local_ids_[vertex]});
  }
  loans = ranks_.all_to_all(std::move(loans));
  table.lent = group_by_row<std::pair<PartId, LocalId>>(owned_.rows(), [&](auto emit) {
    for (const std::vector<Loan>& share : loans) {
      for (const auto [owner, holder, vertex] : share) emit(owner, {holder, vertex});
    }
  });
}

Replicas ShardBuilder::replicas_of(const ReplicaTable& table, PartId part) const {
  Replicas replicas{.held_offsets = std::vector<Count>(owned_.rows() + 1)};
  std::vector<Count>& offsets = replicas.held_offsets;
  for (const GlobalId vertex : table.held[part]) ++offsets[owners_[vertex] + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  replicas.lent = group_by_row<LocalId>(owned_.rows(), [&](auto emit) {
    for (const auto& [holder, vertex] : table.lent[part]) emit(holder, vertex);
  });
  return replicas;
}

std::array<NumberedEdges, 2> ShardBuilder::blocks_into(
    const PartEdges& edges, std::span<const PackedId> destinations,
    const std::vector<Count>& data_starts) const {
  const bool has_data = !data_starts.empty();
  std::array<NumberedEdges, 2> blocks;
  // Calls visit(its row in the blocks, its sources, their place in the data) for several
  // destinations at once.
  const auto for_each_row = [&](auto visit) {
    share_rows(std::ssize(destinations), 512, [&](Count first, Count end) {
      for (Count row = first; row < end; ++row) {
        if (const PackedId own = edge_rows_[destinations[row]]; own != no_row)
          visit(row, edges.sources[own], has_data ? data_starts[own] : 0);
      }
    });
  };
  for (NumberedEdges& block : blocks) block.edges.offsets.assign(destinations.size() + 1, 0);
  for_each_row([&](Count row, std::span<const PackedId> sources, Count /*edge*/) {
    const Count copies = std::ranges::count_if(
        sources, [&](PackedId source) { return source_numbers_[source] < 0; });
    blocks[0].edges.offsets[row + 1] = std::ssize(sources) - copies;
    blocks[1].edges.offsets[row + 1] = copies;
  });
  for (auto& [block, numbers] : blocks) {
    std::partial_sum(block.offsets.begin(), block.offsets.end(), block.offsets.begin());
    block.entries.resize(block.size());
    if (has_data) numbers.resize(block.size());
  }
  for_each_row([&](Count row, std::span<const PackedId> sources, Count edge) {
    std::array next{blocks[0].edges.offsets[row], blocks[1].edges.offsets[row]};
    for (const PackedId source : sources) {
      const LocalId number = source_numbers_[source];
      const int kind = number < 0 ? 1 : 0;
      if (has_data) blocks[kind].numbers[next[kind]] = edge++;
      blocks[kind].edges.entries[next[kind]++] = number < 0 ? ~number : number;
    }
  });
  return blocks;
}

ShardTopology ShardBuilder::build(PartId part, const EdgeData& edge_data) {
  ShardTopology topology{.dataset_rows = {owned_[part].begin(), owned_[part].end()},
                         .copies = replicas_of(copies_, part),
                         .partials = replicas_of(partials_, part)};
  for (const GlobalId vertex : owned_[part])
    topology.in_degrees.push_back(offsets_[vertex + 1] - offsets_[vertex]);
  LocalId next = 0;
  for (const GlobalId vertex : copies_.held[part]) source_numbers_[vertex] = ~next++;
  for (const GlobalId vertex : owned_[part]) source_numbers_[vertex] = local_ids_[vertex];
  PartEdges edges = edges_.of_part(part);
  index_rows(edges, owned_[part]);
  const std::vector<Count> data_starts =
      edge_data.empty() ? std::vector<Count>() : data_starts_of(edges);
  auto [owned_to_owned, copy_to_owned] = blocks_into(edges, owned_[part], data_starts);
  auto [owned_to_partial, copy_to_partial] = blocks_into(edges, partials_.held[part], data_starts);
  edges = {};

  topology.edge_data.features.columns = edge_data.features.columns;
  const auto with_data = [&](NumberedEdges& block) {
    block.sort_rows();
    return std::move(block).with_data(edge_data, topology.edge_data);
  };
  topology.edges = {with_data(owned_to_owned), with_data(owned_to_partial),
                    with_data(copy_to_owned), with_data(copy_to_partial)};
  return topology;
}

Count ShardBuilder::held_by(PartId part) const {
  std::vector<PackedId> held;
  const auto place = [&](PackedId vertex) {
    return std::pair(owners_[vertex], local_ids_[vertex]);
  };
  std::ranges::set_union(copies_.held[part], partials_.held[part], std::back_inserter(held), {},
                         place, place);
  return std::ssize(held);
}

}  // namespace halognn
