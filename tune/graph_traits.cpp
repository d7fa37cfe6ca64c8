#include "tune/graph_traits.h"

#include <cmath>

#include "comm/halo/peer_values.h"
#include "model/inputs/target_scaling.h"

namespace halognn {
namespace {

// A node's class, its first label, or whether its first target is above the training mean.
std::vector<std::int32_t> label_groups(Communicator& ranks, const NodeData& nodes) {
  const std::vector<double> means = moments_of(ranks, nodes, Split::train).scaling().means;
  std::vector<std::int32_t> groups(nodes.size(), unlabelled);
  for (Count row = 0; row < nodes.size(); ++row) {
    const bool is_known = nodes.is_in(Split::train, row) || nodes.is_in(Split::valid, row);
    if (!is_known || nodes.is_in(Split::test, row)) continue;
    if (nodes.value_columns > 0) {
      if (!std::isnan(nodes.value(row, 0))) groups[row] = nodes.value(row, 0) > means[0] ? 1 : 0;
      continue;
    }
    if (nodes.label_columns == 0) groups[row] = nodes.labels[row];
    for (Count column = nodes.label_columns - 1; column >= 0; --column) {
      if (nodes.answer(row, column) == Answer::yes) groups[row] = narrow<std::int32_t>(column);
    }
  }
  return groups;
}

double homophily_of(Communicator& ranks, const Shard& shard) {
  const ShardTopology& topology = shard.topology;
  std::vector<std::int32_t> owned = label_groups(ranks, shard.nodes);
  std::vector<std::int32_t> copies = from_owners(ranks, topology.copies, owned);
  std::vector<std::int32_t> partials = from_owners(ranks, topology.partials, owned);
  const auto ends = EdgeBlocks::ends(owned, copies, partials);
  std::vector<Count> ends_in(std::max<Count>(shard.header.dataset.classes(), 2));
  std::array<Count, 2> edges{};  // Those between two groups, and those within one.
  for (std::size_t block = 0; block < ends.size(); ++block) {
    topology.edges.all()[block]->for_each([&](Count row, LocalId source) {
      const std::int32_t from = (*ends[block].first)[source];
      const std::int32_t to = (*ends[block].second)[row];
      if (from == unlabelled || to == unlabelled || (block == 0 && row == source)) return;
      ++ends_in[from];
      ++ends_in[to];
      ++edges[from == to ? 1 : 0];
    });
  }
  ranks.sum(ends_in);
  ranks.sum(edges);
  const Count all = edges[0] + edges[1];
  double by_chance = 0;
  for (const Count count : ends_in) by_chance += std::pow(ratio(count, 2 * all), 2);
  return by_chance < 1 ? (ratio(edges[1], all) - by_chance) / (1 - by_chance) : 0;
}

bool has_words(Communicator& ranks, const Shard& shard) {
  constexpr Count fewest_words = 100;
  const DatasetSummary& dataset = shard.header.dataset;
  if (dataset.features < fewest_words || !dataset.node_types.empty()) return false;
  const std::vector<float>& values =
      std::visit([](const auto& own) -> const std::vector<float>& { return own.values; },
                 shard.nodes.features);
  std::array<Count, 2> counts{
      std::ranges::count_if(values, [](float value) { return value > 0; }),
      std::ranges::count_if(values, [](float value) { return !(value >= 0); })};
  ranks.sum(counts);
  return counts[1] == 0 && ratio(counts[0], dataset.nodes * dataset.features) < 0.5;
}

}  // namespace

GraphTraits traits_of(Communicator& ranks, const Shard& shard) {
  const DatasetSummary& dataset = shard.header.dataset;
  return {dataset, has_words(ranks, shard),
          dataset.task.has_pairs() ? 0 : homophily_of(ranks, shard)};
}

}  // namespace halognn
