// Pairs of nodes as examples: links and their negatives, or edges with labels.
#pragma once

#include "base/random.h"
#include "graph/edge_list.h"

namespace halognn {

// The labels of a dataset of links.
inline constexpr std::int32_t no_link = 0;
inline constexpr std::int32_t is_link = 1;

// A hash of the ids at a pair's ends, which is the same in either order.
constexpr std::uint64_t pair_key(std::uint64_t one, std::uint64_t other) {
  return derive_key(std::min(one, other), std::max(one, other));
}

struct ListedPairs {
  std::vector<PackedId> ends;  // The source and the target of each, in turn.
  NodeData data;

  bool operator==(const ListedPairs&) const = default;
};

// A dataset's pairs, which may be on disk. The parts are as in NodeData.
struct SpooledPairs {
  Spool<PackedId> ends;
  Spool<std::int32_t> labels;
  Spool<std::uint8_t> splits;
  Spool<double> values;
  Spool<float> features;

  [[nodiscard]] Count size() const { return labels.size(); }
  void add(Ends pair, std::int32_t label, Split split) {
    ends.push_back(pair.source);
    ends.push_back(pair.destination);
    labels.push_back(label);
    splits.push_back(static_cast<std::uint8_t>(split));
  }
  // They refer to these pairs, and have only their ends, labels and splits.
  [[nodiscard]] Blocks<ListedPairs> blocks() const {
    return [this](const auto& visit) {
      for (Count first = 0; first < size(); first += block_values) {
        const Count count = std::min(block_values, size() - first);
        visit({ends.read(2 * first, 2 * count),
               {.labels = labels.read(first, count), .splits = splits.read(first, count)}});
      }
    };
  }
};

// Where a node lives.
struct NodePlace {
  PackedId row = 0;  // In the dataset.
  std::int32_t owner = 0;
  LocalId vertex = 0;

  bool operator==(const NodePlace&) const = default;
};

// The pairs whose sources one rank owns. Each knows where its target lives, so that
// comm/pairs/target_route.h can fetch that row without an edge to it.
struct Pairs {
  std::vector<GlobalId> numbers;  // Their places among all pairs.
  std::vector<LocalId> sources;
  std::vector<NodePlace> targets;
  NodeData data;

  [[nodiscard]] Count size() const { return std::ssize(numbers); }
  void add(GlobalId number, LocalId source, NodePlace target) {
    numbers.push_back(number);
    sources.push_back(source);
    targets.push_back(target);
  }
  bool operator==(const Pairs&) const = default;
};

}  // namespace halognn
