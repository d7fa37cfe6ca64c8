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

// `all` are in the dataset's order.
std::vector<NodeKey> keys_of_learned(const Architecture& architecture,
                                     const std::vector<NodeKey>& all) {
  std::vector<NodeKey> keys;
  for (const NodeType& type : all.empty() ? NodeTypes() : learned_types(architecture))
    keys.insert(keys.end(), all.begin() + type.first_row,
                all.begin() + type.first_row + type.nodes);
  return keys;
}

// For each of the dataset's nodes, its place among the model's learned rows of its type, or -1.
std::vector<Count> places_in_model(const Model& model, const std::vector<NodeKey>& keys) {
  std::unordered_map<NodeKey, Count> place_of;
  auto next = model.row_keys.begin();
  for (const NodeType& type : learned_types(model.architecture)) {
    for (Count place = 0; place < type.nodes; ++place) place_of.emplace(*next++, place);
  }
  std::vector<Count> places;
  for (const NodeKey key : keys) {
    const auto found = place_of.find(key);
    places.push_back(found == place_of.end() ? -1 : found->second);
  }
  return places;
}

std::vector<float> weights_for_rows(const Model& model, const Architecture& moved,
                                    std::span<const Count> old_places) {
  const std::vector<Parameter> wanted = parameters_of(moved);
  auto next = wanted.begin();
  std::vector<float> weights;
  for (const Parameter& parameter : parameters_of(model.architecture)) {
    const Parameter& now = *next++;
    const auto values = std::span(model.weights).subspan(parameter.offset, parameter.size());
    if (parameter.role != Parameter::Role::per_node) {
      weights.insert(weights.end(), values.begin(), values.end());
      continue;
    }
    const Count run =
        parameter.input_axis == Parameter::InputAxis::last ? 1 : parameter.shape.back();
    for (Count first = 0; first < parameter.size(); first += parameter.inputs() * run) {
      for (const Count place : old_places.subspan(now.first_row, now.inputs())) {
        for (Count at = 0; at < run; ++at)
          weights.push_back(
              place < 0 || place >= parameter.inputs() ? 0 : values[first + place * run + at]);
      }
    }
  }
  return weights;
}

}  // namespace

void record_nodes(Communicator& ranks, const Shard& shard, bool learnt, Model& model) {
  if (!learned_types(model.architecture).empty())
    model.row_keys = keys_of_learned(model.architecture, keys_in_dataset_order(ranks, shard));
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

Architecture on_rows_of(const DatasetSummary& dataset, Architecture architecture) {
  if (architecture.learned_rows) architecture.features = dataset.nodes;
  std::map<std::string_view, const NodeType*> theirs;
  for (const NodeType& type : dataset.node_types) theirs[type.name] = &type;
  for (NodeType& type : architecture.node_types) {
    type.first_row = theirs.at(type.name)->first_row;
    type.nodes = theirs.at(type.name)->nodes;
  }
  return architecture;
}

Count match_learned_rows(Communicator& ranks, const Shard& shard, Model& model) {
  const DatasetSummary& dataset = shard.header.dataset;
  Architecture moved = on_rows_of(dataset, model.architecture);
  Count fresh = 0;
  if (!learned_types(moved).empty() && model.dataset_fingerprint != dataset.fingerprint) {
    const std::vector<NodeKey> keys = keys_in_dataset_order(ranks, shard);
    ranks.on_root([&] {
      const std::vector<Count> places = places_in_model(model, keys);
      for (const NodeType& type : learned_types(moved))
        fresh += std::ranges::count(std::span(places).subspan(type.first_row, type.nodes), -1);
      if (fresh == dataset.nodes) {
        throw InputError(
            "the model learnt a row for each node, and the data has none of their ids; give a "
            "graph of the same nodes, or train afresh");
      }
      model.weights = weights_for_rows(model, moved, places);
      model.row_keys = keys_of_learned(moved, keys);
    });
    model.dataset_fingerprint = dataset.fingerprint;
  }
  model.architecture = std::move(moved);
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

std::optional<Count> hold_out_unseen_nodes(Communicator& ranks, const Model& model, Shard& shard) {
  const std::vector<NodeKey> trained = ranks.broadcast(model.trained_keys);
  if (trained.empty() || model.architecture.decoder) return std::nullopt;
  NodeData& nodes = shard.nodes;
  std::array<Count, 1> seen{};
  for (Count vertex = 0; vertex < nodes.size(); ++vertex) {
    if (nodes.labels[vertex] == unlabelled) continue;
    if (std::ranges::binary_search(trained, key_at(shard, vertex))) {
      ++seen[0];
    } else {
      nodes.add_to(Split::test, vertex);
    }
  }
  ranks.sum(seen);
  return seen[0];
}

}  // namespace halognn
