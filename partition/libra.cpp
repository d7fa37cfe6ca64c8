#include "partition/libra.h"

#include <bit>

#include "base/random.h"
#include "graph/direction.h"

namespace halognn {
namespace {

// The published rule has no limit, and can put every edge of a connected graph in one part.
constexpr double libra_edge_imbalance = 1.03;

// For each vertex, the parts that hold one of its edges.
class Holders {
 public:
  Holders(Count vertices, Count parts) : words_(divide_up(parts, 64)), bits_(vertices * words_) {}

  void add(GlobalId vertex, PartId part) {
    bits_[vertex * words_ + part / 64] |= 1ULL << (part % 64);
  }

  [[nodiscard]] Count count(GlobalId vertex) const {
    Count parts = 0;
    for (Count word = 0; word < words_; ++word)
      parts += std::popcount(bits_[vertex * words_ + word]);
    return parts;
  }

  // The emptiest part that holds both vertices and is below its limit.
  [[nodiscard]] std::optional<PartId> lightest(GlobalId first, GlobalId second, const Loads& loads,
                                               const std::vector<Count>& limits) const {
    std::optional<PartId> best;
    for (Count word = 0; word < words_; ++word) {
      for (std::uint64_t both = bits_[first * words_ + word] & bits_[second * words_ + word];
           both != 0; both &= both - 1) {
        const auto part = static_cast<PartId>(word * 64 + std::countr_zero(both));
        if (loads[part] >= limits[part]) continue;
        if (!best || loads.fullness(part) < loads.fullness(*best)) best = part;
      }
    }
    return best;
  }

 private:
  Count words_;
  std::vector<std::uint64_t> bits_;
};

std::vector<PartId> place_edges(const Graph& graph, const Capacities& capacities,
                                std::uint64_t seed, Holders& holders) {
  const std::vector<Count> degrees = total_degrees(graph);
  const std::vector<Count> limits = capacities.limits(graph.size(), libra_edge_imbalance);
  Loads loads(capacities);
  std::vector<PartId> homes(graph.size());
  for (const Count edge : Random(seed).permutation(graph.size())) {
    const GlobalId source = graph.entries[edge];
    const GlobalId destination =
        std::upper_bound(graph.offsets.begin(), graph.offsets.end(), edge) - graph.offsets.begin() -
        1;
    // The end of lower degree stays whole if it can, since a hub will be split in any case.
    const auto [minor, major] = degrees[source] < degrees[destination]
                                    ? std::pair(source, destination)
                                    : std::pair(destination, source);
    auto home = holders.lightest(minor, major, loads, limits);
    if (!home) home = holders.lightest(minor, minor, loads, limits);
    if (!home) home = holders.lightest(major, major, loads, limits);
    if (!home) home = loads.emptiest();
    homes[edge] = *home;
    ++loads[*home];
    holders.add(source, *home);
    holders.add(destination, *home);
  }
  return homes;
}

// Vertices with the least choice pick first, and isolated ones fill what is left.
std::vector<PartId> choose_owners(Count vertices, const Capacities& capacities,
                                  const Holders& holders) {
  const Count parts = capacities.parts();
  const std::vector<Count> unlimited(parts, vertices);
  const Graph by_choice = group_by_row<PackedId>(parts + 1, [&](auto emit) {
    for (GlobalId vertex = 0; vertex < vertices; ++vertex) {
      const Count choices = holders.count(vertex);
      emit(choices == 0 ? parts : choices - 1, static_cast<PackedId>(vertex));
    }
  });
  Loads loads(capacities);
  std::vector<PartId> owners(vertices);
  for (const GlobalId vertex : by_choice.entries) {
    const auto holder = holders.lightest(vertex, vertex, loads, unlimited);
    owners[vertex] = holder ? *holder : loads.emptiest();
    ++loads[owners[vertex]];
  }
  return owners;
}

// An edge between two vertices of one owner needs no message there, so it moves to that owner. That
// favours large parts, which then pass cut edges on to parts that hold both ends, or else one.
void settle_edges(const Graph& graph, const Capacities& capacities, const Holders& holders,
                  Assignment& assignment) {
  const std::vector<PartId>& owners = assignment.owners;
  const auto for_each_edge = [&](auto visit) {
    auto home = assignment.edge_homes.begin();
    graph.for_each(
        [&](GlobalId destination, GlobalId source) { visit(destination, source, *home++); });
  };
  for_each_edge([&](GlobalId destination, GlobalId source, PartId& home) {
    if (owners[destination] == owners[source]) home = owners[source];
  });

  const std::vector<Count> limits = capacities.limits(graph.size(), libra_edge_imbalance);
  Loads loads(capacities, assignment.edge_homes);
  for (const bool both_ends : {true, false}) {
    for_each_edge([&](GlobalId destination, GlobalId source, PartId& home) {
      if (loads[home] <= limits[home] || owners[destination] == owners[source]) return;
      const auto target =
          holders.lightest(both_ends ? source : destination, destination, loads, limits);
      if (!target) return;
      --loads[std::exchange(home, *target)];
      ++loads[home];
    });
  }
}

}  // namespace

Assignment assign_by_libra(const Graph& graph, const Capacities& capacities, std::uint64_t seed) {
  const Count parts = capacities.parts();
  Holders holders(graph.rows(), parts);
  Assignment assignment{.parts = parts,
                        .edge_homes = place_edges(graph, capacities, seed, holders)};
  assignment.owners = choose_owners(graph.rows(), capacities, holders);

  // The paper counts the replicas here, before any edge moves.
  Count replicas = 0;
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex) {
    replicas += std::max<Count>(holders.count(vertex), 1);
  }
  assignment.replication_factor = ratio(replicas, graph.rows());

  settle_edges(graph, capacities, holders, assignment);
  return assignment;
}

}  // namespace halognn
