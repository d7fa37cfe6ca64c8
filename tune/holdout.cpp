#include "tune/holdout.h"

#include "base/random.h"

namespace halognn {
namespace {

struct DealtNode {
  Count label;
  std::uint64_t key;
};

// The rarest class goes first, so that the first folds have it even if not all can.
std::vector<std::uint8_t> folds_of(const std::vector<DealtNode>& nodes) {
  std::map<Count, Count> sizes;
  for (const DealtNode& node : nodes) ++sizes[node.label];
  std::vector<std::tuple<Count, Count, std::uint64_t, Count>> order;
  order.reserve(nodes.size());
  for (const auto& [label, key] : nodes)
    order.emplace_back(sizes[label], label, key, std::ssize(order));
  std::ranges::sort(order);
  std::vector<std::uint8_t> folds(nodes.size());
  for (Count turn = 0; const auto& node : order)
    folds[std::get<3>(node)] = narrow<std::uint8_t>(turn++ % holdout_folds);
  return folds;
}

}  // namespace

Holdout::Holdout(Communicator& ranks, const Shard& shard) {
  const NodeData& nodes = shard.nodes;
  std::vector<DealtNode> mine;
  for (LocalId row = 0; row < nodes.size(); ++row) {
    if (!nodes.is_in(Split::train, row) || nodes.is_in(Split::test, row)) continue;
    vertices_.push_back(row);
    // The key is scrambled again, since a drawn split comes from the same ids.
    mine.push_back(
        {nodes.labels[row], scramble(nodes.key_of(row, shard.topology.dataset_rows[row]))});
  }
  std::vector<DealtNode> all;
  std::vector<Count> offsets(1);
  for (const std::vector<DealtNode>& share : ranks.gather(std::move(mine))) {
    all.insert(all.end(), share.begin(), share.end());
    offsets.push_back(std::ssize(all));
  }
  offsets.resize(ranks.size() + 1);
  folds_ = ranks.all_to_all(folds_of(all), offsets);
}

void Holdout::apply(Communicator& ranks, Shard& shard, std::optional<Count> fold) const {
  NodeData& nodes = shard.nodes;
  for (std::size_t at = 0; at < vertices_.size(); ++at)
    nodes.splits[vertices_[at]] =
        static_cast<std::uint8_t>(folds_[at] == fold ? Split::valid : Split::train);
  std::array counts{nodes.count_in(Split::train), nodes.count_in(Split::valid)};
  ranks.sum(counts);
  shard.header.dataset.train = counts[0];
  shard.header.dataset.valid = counts[1];
}

}  // namespace halognn
