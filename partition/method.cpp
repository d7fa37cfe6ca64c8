#include "partition/method.h"

#include "base/error.h"
#include "partition/cover.h"
#include "partition/libra.h"
#include "partition/owners.h"
#include "partition/refinement.h"

namespace halognn {
namespace {

// Rows vary by a fifth between METIS seeds, so graphs that partition in seconds get several tries.
constexpr Count most_tries = 5;
constexpr Count edges_for_all_tries = 5 << 23;

Cover best_cover(SpreadGraph& graph, const Capacities& capacities, bool coarsen,
                 std::uint64_t seed) {
  // The best balance wins, and then the true count of rows, since refinement has only an estimate.
  std::optional<Cover> best;
  const auto compare = [&](std::vector<PartId> owners) {
    Cover next = cover_for(graph, capacities, std::move(owners));
    if (!best || std::pair(next.balance.excess_edges, next.rows) <
                     std::pair(best->balance.excess_edges, best->rows))
      best = std::move(next);
  };
  std::optional<SpreadGraph> reversed = with_reverses(graph);
  SpreadGraph& both_ways = reversed ? *reversed : graph;
  const Count tries =
      std::clamp<Count>(edges_for_all_tries / (graph.size() + graph.rows() + 1), 1, most_tries);
  for (std::vector<PartId>& owners :
       choose_metis_owners(both_ways, capacities, coarsen, tries, seed))
    compare(std::move(owners));
  if (auto owners = refined_owners(both_ways, capacities, best.value().owners, seed))
    compare(std::move(*owners));
  return std::move(best.value());
}

}  // namespace

bool coarsens(const PartitionOptions& options, Count nodes, Count edges) {
  // METIS is serial, takes many times the memory of the edges, and indexes only 2^31 of them.
  constexpr Count large = 1 << 23;
  return options.coarsen == Coarsen::when_large ? nodes + edges > large
                                                : options.coarsen == Coarsen::always;
}

const std::vector<std::string>& partition_methods() {
  static const std::vector<std::string> methods{"cover", "libra"};
  return methods;
}

Assignment assign(SpreadGraph& graph, const PartitionOptions& options) {
  const Capacities capacities(options.parts, options.capacities);
  if (options.method == "libra") return assign_by_libra(graph.held, capacities, options.seed);
  if (options.method != "cover")
    throw InputError("there is no partition method {:?}; use cover or libra", options.method);
  if (options.parts == 1)
    return {1, std::vector<PartId>(graph.rows()), std::vector<PartId>(graph.held.size())};
  Cover cover = options.owners.empty()
                    ? best_cover(graph, capacities, coarsens(options, graph.rows(), graph.size()),
                                 options.seed)
                    : cover_for(graph, capacities, options.owners);
  return place_edges_by(std::move(cover), graph, options.parts);
}

}  // namespace halognn
