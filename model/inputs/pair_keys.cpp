#include "model/inputs/pair_keys.h"

#include "comm/pairs/target_route.h"

namespace halognn {
namespace {

constexpr std::size_t sampled_pairs = 1024;

// A pair with another class is another example. Negatives are left out.
std::vector<NodeKey> keys_of_pairs(Communicator& ranks, const Shard& shard, bool held_out) {
  const Pairs& pairs = shard.pairs;
  std::vector<std::uint64_t> own(shard.nodes.size());
  for (Count vertex = 0; vertex < shard.nodes.size(); ++vertex)
    own[vertex] = shard.nodes.key_of(vertex, shard.topology.dataset_rows[vertex]);
  const std::vector<std::uint64_t> targets =
      values_at_targets(ranks, route_to(ranks, pairs.targets, shard.nodes.size()), own);
  const bool are_links = shard.header.dataset.task.kind == TaskKind::links;
  std::vector<NodeKey> keys;
  for (Count at = 0; at < pairs.size(); ++at) {
    const std::int32_t label = pairs.data.labels[at];
    if (pairs.data.splits[at] == 0 || pairs.data.is_in(Split::train, at) == held_out ||
        (are_links && label != is_link))
      continue;
    keys.push_back(
        static_cast<NodeKey>(derive_key(pair_key(own[pairs.sources[at]], targets[at]), label)));
  }
  return keys;
}

std::vector<NodeKey> lowest_of(std::vector<NodeKey> keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  keys.resize(std::min(keys.size(), sampled_pairs));
  keys.shrink_to_fit();
  return keys;
}

}  // namespace

void record_pairs(Communicator& ranks, const Shard& shard, Model& model) {
  std::vector<NodeKey> all = std::move(model.trained_keys);
  for (const auto& keys : ranks.gather(lowest_of(keys_of_pairs(ranks, shard, false))))
    all.insert(all.end(), keys.begin(), keys.end());
  model.trained_keys = lowest_of(std::move(all));
}

void require_unseen_pairs(Communicator& ranks, const Model& model, const Shard& shard) {
  const std::vector<NodeKey> trained = ranks.broadcast(model.trained_keys);
  std::array<Count, 2> counts{};
  auto& [sampled, seen] = counts;
  for (const NodeKey key : keys_of_pairs(ranks, shard, true)) {
    sampled += trained.size() < sampled_pairs || key <= trained.back() ? 1 : 0;
    seen += std::ranges::binary_search(trained, key) ? 1 : 0;
  }
  ranks.sum(counts);
  // As a graph grows, the boundaries of its split move a little.
  if (10 * seen <= sampled) return;
  ranks.on_root([&] {
    throw InputError(
        "the model has learnt from about {:.0f}% of the pairs that this data holds out, which "
        "would inflate its scores; import the data with the --split and the --seed of its "
        "training data, or with a split of your own",
        100 * ratio(counts[1], counts[0]));
  });
}

}  // namespace halognn
