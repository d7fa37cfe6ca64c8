#include "model/inputs/node_keys.h"

#include <unordered_map>

#include "base/error.h"
#include "model/inputs/pair_keys.h"

namespace halognn {
namespace {

NodeKey key_at(const Shard& shard, Count vertex) {
  return static_cast<NodeKey>(shard.nodes.key_of(vertex, shard.topology.dataset_rows[vertex]));
}

bool has_drawn_split(const DatasetSummary& dataset) {
  return dataset.import_flags && dataset.import_flags->contains("--split");
}

std::vector<NodeKey> keys_in_dataset_order(Communicator& ranks, const Shard& shard) {
  std::vector<NodeKey> mine(shard.nodes.size());
  for (Count vertex = 0; vertex < shard.nodes.size(); ++vertex)
    mine[vertex] = key_at(shard, vertex);
  const auto keys = ranks.gather(std::move(mine));
  const auto rows = ranks.gather(shard.topology.dataset_rows);
  std::vector<NodeKey> all(ranks.is_root() ? shard.header.dataset.nodes : 0);
  for (std::size_t peer = 0; peer < keys.size(); ++peer) {
    for (std::size_t at = 0; at < keys[peer].size(); ++at) all[rows[peer][at]] = keys[peer][at];
  }
  return all;
}

// `old_rows` has each node's row in the model, or -1.
std::vector<float> weights_for_rows(const Model& model, const std::vector<Count>& old_rows) {
  const Count before = model.architecture.features;
  std::vector<float> weights;
  for (const Parameter& parameter : parameters_of(model.architecture)) {
    const auto values = std::span(model.weights).subspan(parameter.offset, parameter.size());
    if (parameter.role != Parameter::Role::per_node) {
      weights.insert(weights.end(), values.begin(), values.end());
      continue;
    }
    const Count run =
        parameter.input_axis == Parameter::InputAxis::last ? 1 : parameter.shape.back();
    for (Count first = 0; first < parameter.size(); first += before * run) {
      for (const Count row : old_rows) {
        for (Count at = 0; at < run; ++at)
          weights.push_back(row < 0 ? 0 : values[first + row * run + at]);
      }
    }
  }
  return weights;
}

}  // namespace

void record_nodes(Communicator& ranks, const Shard& shard, bool learnt, Model& model) {
  if (model.architecture.learned_rows) model.row_keys = keys_in_dataset_order(ranks, shard);
  if (learnt && model.architecture.decoder) return record_pairs(ranks, shard, model);
  if (!learnt || !has_drawn_split(shard.header.dataset)) return;
  std::vector<NodeKey> mine;
  for (Count vertex = 0; vertex < shard.nodes.size(); ++vertex) {
    if (shard.nodes.is_in(Split::train, vertex)) mine.push_back(key_at(shard, vertex));
  }
  std::vector<NodeKey>& trained = model.trained_keys;
  for (const std::vector<NodeKey>& keys : ranks.gather(std::move(mine)))
    trained.insert(trained.end(), keys.begin(), keys.end());
  std::ranges::sort(trained);
  trained.erase(std::unique(trained.begin(), trained.end()), trained.end());
}

Count match_learned_rows(Communicator& ranks, const Shard& shard, Model& model) {
  const DatasetSummary& dataset = shard.header.dataset;
  if (!model.architecture.learned_rows || model.dataset_fingerprint == dataset.fingerprint)
    return 0;
  std::vector<NodeKey> keys = keys_in_dataset_order(ranks, shard);
  Count fresh = 0;
  ranks.on_root([&] {
    std::unordered_map<NodeKey, Count> row_of;
    for (const NodeKey key : model.row_keys) row_of.emplace(key, std::ssize(row_of));
    std::vector<Count> old_rows;
    for (const NodeKey key : keys) {
      const auto found = row_of.find(key);
      old_rows.push_back(found == row_of.end() ? -1 : found->second);
    }
    fresh = std::ranges::count(old_rows, -1);
    if (fresh == dataset.nodes) {
      throw InputError(
          "the model learnt a row for each node, and the data has none of their ids; give a graph "
          "of the same nodes, or train afresh");
    }
    model.weights = weights_for_rows(model, old_rows);
    model.row_keys = std::move(keys);
  });
  model.architecture.features = dataset.nodes;
  model.dataset_fingerprint = dataset.fingerprint;
  return ranks.all_gather(fresh)[0];
}

Count reclaim_trained_nodes(Communicator& ranks, const Model& model, Shard& shard) {
  if (!has_drawn_split(shard.header.dataset)) return 0;
  if (model.architecture.decoder) {
    require_unseen_pairs(ranks, model, shard);
    return 0;
  }
  const std::vector<NodeKey> trained = ranks.broadcast(model.trained_keys);
  NodeData& nodes = shard.nodes;
  std::array<Count, 1> moved{};
  for (Count vertex = 0; vertex < nodes.size(); ++vertex) {
    if ((!nodes.is_in(Split::valid, vertex) && !nodes.is_in(Split::test, vertex)) ||
        !std::ranges::binary_search(trained, key_at(shard, vertex)))
      continue;
    nodes.splits[vertex] = static_cast<std::uint8_t>(Split::train);
    ++moved[0];
  }
  ranks.sum(moved);
  return moved[0];
}

}  // namespace halognn
