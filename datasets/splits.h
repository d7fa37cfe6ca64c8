// The training, validation and test nodes: as a file gives them, or drawn at random.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "datasets/raw_dataset.h"

namespace halognn {

inline constexpr std::array all_splits{Split::train, Split::valid, Split::test};

// "training", "validation" or "test", for messages.
const char* split_name(Split split);

// Comes after the labels. Refuses an unknown node, a second split and an unlabelled training node.
void add_to_split(Dataset& dataset, Split split, GlobalId row, const Place& place);

// Nothing can be scored without a label. `kind` is "node" or "edge".
void drop_unlabelled_from_splits(NodeData& nodes, const char* kind, const Notify& notify);

// Where an example stands in the order that a drawn split cuts. Its `key` is a hash of its ids, so
// that a graph that grows keeps its examples in their splits.
std::uint64_t split_order(std::uint64_t seed, std::uint64_t key);

// Divides an order of examples into training, unused, validation and test, in that order.
class SplitCuts {
 public:
  // All examples are then for training.
  SplitCuts() = default;
  // cut_at(share) is the order that this share of the examples precede.
  SplitCuts(std::span<const double> shares,
            const std::function<std::uint64_t(double share)>& cut_at);

  [[nodiscard]] Split split_at(std::uint64_t order) const {
    if (order < train_end_) return Split::train;
    return order >= test_start_ ? Split::test : order >= valid_start_ ? Split::valid : Split::none;
  }

 private:
  std::uint64_t train_end_ = UINT64_MAX;
  std::uint64_t valid_start_ = UINT64_MAX;
  std::uint64_t test_start_ = UINT64_MAX;
};

// Orders each class by split_order, and cuts it by `shares`. Every class gets a training example. A
// multi-label node counts for its rarest label. Those of one class and one key stay together.
void draw_split(NodeData& nodes, const std::function<std::uint64_t(Count row)>& key_of,
                const std::vector<std::string>& class_names, std::span<const double> shares,
                std::uint64_t seed);

}  // namespace halognn
