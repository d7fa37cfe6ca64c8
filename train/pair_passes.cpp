#include "train/pair_passes.h"

#include "comm/mpi/host_share.h"

namespace halognn {
namespace {

std::vector<LocalId> pairs_for(Goal goal, const PlacedGraph& graph) {
  const Pairs& pairs = graph.local().pairs;
  // An evaluation also shows whether the outputs are finite, so it needs some pairs.
  const bool wants_training =
      goal == Goal::loss || graph.dataset().valid + graph.dataset().test == 0;
  std::vector<LocalId> listed;
  for (LocalId pair = 0; pair < pairs.size(); ++pair) {
    if (goal == Goal::everything ||
        (pairs.data.splits[pair] != 0 && pairs.data.is_in(Split::train, pair) == wants_training))
      listed.push_back(pair);
  }
  return listed;
}

void require_room_for_pairs(const PlacedGraph& graph, Count negatives) {
  constexpr Count bytes_a_pair = 40;
  constexpr const char* remedy = "lower --negatives, or use more machines";
  const Count size = graph.local().pairs.size() * (1 + negatives);
  const std::string what = fmt::format("{} pairs on one rank", size);
  graph.ranks().together([&] {
    if (!std::in_range<LocalId>(size))
      throw InputError("{} pass the limit of {}; {}", what, INT32_MAX, remedy);
  });
  require_host_memory(graph.ranks(), static_cast<double>(size * bytes_a_pair), what, remedy);
}

}  // namespace

std::map<Goal, PairPlan> plan_pair_passes(const PlacedGraph& graph, const Decoder& decoder,
                                          const ModelUse& use) {
  std::map<Goal, PairPlan> plans;
  if (!decoder) return plans;
  const DatasetSummary& dataset = graph.dataset();
  NegativeRule negatives;
  if (use.training && decoder.of_links && dataset.train_negatives == 0) {
    negatives = {use.training->negatives.value_or(1),
                 dataset.task.candidates > 0 ? dataset.task.candidates : dataset.nodes,
                 derive_key(use.training->seed, SeedUse::negatives)};
  }
  require_room_for_pairs(graph, negatives.each);
  const auto add = [&](Goal goal, const NegativeRule& rule) {
    plans[goal] = plan_pairs(graph.ranks(), graph.local().pairs, pairs_for(goal, graph),
                             graph.dataset_rows(), rule);
  };
  if (use.training) add(Goal::loss, negatives);
  if (use.infers) add(use.training ? Goal::scores : Goal::everything, {});
  return plans;
}

}  // namespace halognn
