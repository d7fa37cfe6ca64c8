#include "train/snapshot.h"

#include "comm/pairs/target_route.h"
#include "graph/locality_order.h"
#include "partition/shard_builder.h"

namespace halognn {
namespace {

constexpr LocalId left_out = -1;

// Some of the vertices or of the replicas, under new numbers.
struct Selection {
  Selection(std::vector<LocalId> chosen, Count all)
      : kept(std::move(chosen)), numbers(all, left_out) {
    for (LocalId number = 0; number < std::ssize(kept); ++number) numbers[kept[number]] = number;
  }

  std::vector<LocalId> kept;
  std::vector<LocalId> numbers;
};

// `first_edge` is the block's place among all of the shard's edges.
NumberedEdges edges_between(const ShardTopology& whole, const WeightedCsr& block, Count first_edge,
                            const Selection& sources, const Selection& destinations,
                            bool with_numbers) {
  NumberedEdges kept;
  for (const LocalId row : destinations.kept) {
    for (Count edge = block.offsets[row]; edge < block.offsets[row + 1]; ++edge) {
      const LocalId source = sources.numbers[block.entries[edge]];
      if (source == left_out || (!whole.is_later.empty() && whole.is_later[first_edge + edge]))
        continue;
      kept.edges.entries.push_back(source);
      if (with_numbers) kept.numbers.push_back(edge);
    }
    kept.edges.end_row();
  }
  kept.sort_rows();
  return kept;
}

// Collective. Flags the vertices that training has a use for: its examples, and the ends of the
// edges that it sees. Without the others, a node that only the future refers to has no say in the
// scaling.
std::vector<bool> used_vertices(Communicator& ranks, const Shard& whole) {
  const ShardTopology& topology = whole.topology;
  constexpr double absent = 0;
  constexpr double present = 1;
  constexpr double used = 2;
  VertexValues states(topology.owned());
  for (LocalId vertex = 0; vertex < topology.owned(); ++vertex)
    states[vertex] = whole.nodes.is_in(Split::train, vertex) ? used
                     : whole.nodes.splits[vertex] == 0       ? present
                                                             : absent;
  VertexValues copies = from_owners(ranks, topology.copies, states);
  VertexValues partials = from_owners(ranks, topology.partials, states);
  const auto ends = EdgeBlocks::ends(states, copies, partials);
  Count edge = 0;
  for (std::size_t block = 0; block < ends.size(); ++block) {
    topology.edges.all()[block]->for_each([&](Count row, LocalId source) {
      double& from = (*ends[block].first)[source];
      double& to = (*ends[block].second)[row];
      const bool is_later = !topology.is_later.empty() && topology.is_later[edge++];
      if (!is_later && from != absent && to != absent) from = to = used;
    });
  }
  for (const auto& [replicas, held] :
       {std::pair(&topology.copies, &copies), {&topology.partials, &partials}}) {
    auto vertex = replicas->lent.entries.begin();
    for (const double state : to_owners(ranks, *replicas, std::move(*held))) {
      if (double& own = states[*vertex++]; own == present) own = std::max(own, state);
    }
  }
  std::vector<bool> flags(states.size());
  std::transform(states.begin(), states.end(), flags.begin(),
                 [](double state) { return state == used; });
  return flags;
}

// An edge that weighs 0 is an example, and yet no edge of the graph.
void use_ends(const Pairs& pairs, const TargetRoute& route, std::vector<bool>& used) {
  for (const std::vector<LocalId>* ends :
       {&pairs.sources, &route.places, &route.foreign.lent.entries}) {
    for (const LocalId vertex : *ends) {
      if (vertex >= 0) used[vertex] = true;
    }
  }
}

Selection in_own_order(const ShardTopology& topology, const std::vector<bool>& used) {
  std::vector<LocalId> seen;
  for (LocalId vertex = 0; vertex < topology.owned(); ++vertex) {
    if (used[vertex]) seen.push_back(vertex);
  }
  std::ranges::sort(seen, {}, [&](LocalId vertex) { return topology.dataset_rows[vertex]; });
  const Selection by_row(std::move(seen), topology.owned());
  Csr interior =
      edges_between(topology, topology.edges.owned_to_owned, 0, by_row, by_row, false).edges;
  std::vector<LocalId> ordered;
  for (const PackedId place : locality_order(
           {std::move(interior.offsets), {interior.entries.begin(), interior.entries.end()}}))
    ordered.push_back(by_row.kept[place]);
  return {std::move(ordered), topology.owned()};
}

// Collective. Sets `kept` to the replicas of the vertices that stay.
Selection seen_replicas(Communicator& ranks, const Replicas& all, const Selection& owned,
                        Replicas& kept) {
  const std::vector<LocalId> numbers = from_owners(ranks, all, owned.numbers);
  std::vector<LocalId> held;
  kept = {{0}};
  for (Count peer = 0; peer < all.lent.rows(); ++peer, kept.lent.end_row()) {
    for (Count at = all.held_offsets[peer]; at < all.held_offsets[peer + 1]; ++at) {
      if (numbers[at] != left_out) held.push_back(narrow<LocalId>(at));
    }
    kept.held_offsets.push_back(std::ssize(held));
    for (const LocalId vertex : all.lent[peer]) {
      if (owned.numbers[vertex] != left_out) kept.lent.entries.push_back(owned.numbers[vertex]);
    }
  }
  return {std::move(held), all.held()};
}

// Collective.
std::vector<Count> in_degrees_of(Communicator& ranks, const ShardTopology& topology) {
  const EdgeBlocks& edges = topology.edges;
  VertexValues held(topology.partials.held());
  for (Count row = 0; row < std::ssize(held); ++row)
    held[row] =
        static_cast<double>(edges.owned_to_partial.degree(row) + edges.copy_to_partial.degree(row));
  std::vector<Count> degrees(topology.owned());
  for (Count row = 0; row < topology.owned(); ++row)
    degrees[row] = edges.owned_to_owned.degree(row) + edges.copy_to_owned.degree(row);
  auto vertex = topology.partials.lent.entries.begin();
  for (const double degree : to_owners(ranks, topology.partials, std::move(held)))
    degrees[*vertex++] += static_cast<Count>(degree);
  return degrees;
}

ShardTopology seen_topology(Communicator& ranks, const ShardTopology& whole,
                            const Selection& owned) {
  ShardTopology seen{.dataset_rows = picked(std::span(whole.dataset_rows), owned.kept),
                     .edge_data = {.features = {whole.edge_data.features.columns}}};
  const Selection copies = seen_replicas(ranks, whole.copies, owned, seen.copies);
  const Selection partials = seen_replicas(ranks, whole.partials, owned, seen.partials);
  const auto ends = EdgeBlocks::ends(owned, copies, partials);
  Count first = 0;
  for (std::size_t at = 0; at < ends.size(); ++at) {
    const WeightedCsr& block = *whole.edges.all()[at];
    NumberedEdges kept = edges_between(whole, block, first, *ends[at].first, *ends[at].second,
                                       !block.weights.empty() || !whole.edge_data.empty());
    WeightedCsr& own = *seen.edges.all()[at] = {std::move(kept.edges)};
    for (const Count edge : kept.numbers) {
      if (!block.weights.empty()) own.weights.push_back(block.weights[edge]);
      seen.edge_data.append(whole.edge_data, first + edge);
    }
    first += block.size();
  }
  seen.in_degrees = in_degrees_of(ranks, seen);
  return seen;
}

TypedRows seen_rows(const TypedRows& all, const Selection& owned) {
  std::vector<GlobalId> places;
  for (Count place = 0; place < std::ssize(all.vertices); ++place) {
    if (owned.numbers[all.vertices[place]] != left_out) places.push_back(place);
  }
  const auto number_at = [&](GlobalId place) { return owned.numbers[all.vertices[place]]; };
  std::ranges::sort(places, {}, number_at);
  TypedRows seen{std::vector<LocalId>(places.size()), select_rows(all.features, places)};
  std::ranges::transform(places, seen.vertices.begin(), number_at);
  return seen;
}

Pairs training_pairs(const Pairs& all) {
  Pairs seen;
  std::vector<GlobalId> places;
  for (Count at = 0; at < all.size(); ++at) {
    if (!all.data.is_in(Split::train, at)) continue;
    places.push_back(at);
    seen.add(all.numbers[at], all.sources[at], all.targets[at]);
  }
  seen.data = all.data.select(places);
  return seen;
}

}  // namespace

double snapshot_bytes(const Shard& whole) {
  const auto values_in = [](const Features& features) {
    const auto* sparse = std::get_if<SparseMatrix>(&features);
    return sparse != nullptr ? 2 * std::ssize(sparse->values)
                             : std::ssize(std::get<DenseMatrix>(features).values);
  };
  const ShardTopology& topology = whole.topology;
  Count values =
      values_in(whole.nodes.features) + topology.edges.size() * (2 + topology.edge_data.width());
  for (const TypedRows& rows : whole.by_type) values += values_in(rows.features);
  return sizeof(float) * static_cast<double>(values);
}

Shard training_snapshot(Communicator& ranks, const Shard& whole) {
  Pairs pairs = training_pairs(whole.pairs);
  const TargetRoute route = route_to(ranks, pairs.targets, whole.nodes.size());
  std::vector<bool> used = used_vertices(ranks, whole);
  use_ends(pairs, route, used);
  const Selection owned = in_own_order(whole.topology, used);
  const std::vector<LocalId> targets = values_at_targets(ranks, route, owned.numbers);
  for (Count at = 0; at < pairs.size(); ++at) {
    pairs.sources[at] = owned.numbers[pairs.sources[at]];
    // In a dry run, the peers seem to answer what this rank does.
    pairs.targets[at].vertex = std::max(targets[at], 0);
  }
  Shard seen{whole.header, seen_topology(ranks, whole.topology, owned),
             whole.nodes.select(std::vector<GlobalId>(owned.kept.begin(), owned.kept.end())),
             std::move(pairs)};
  for (const TypedRows& rows : whole.by_type) seen.by_type.push_back(seen_rows(rows, owned));
  return seen;
}

}  // namespace halognn
