// The training, validation and test nodes: as a file gives them, or drawn at random.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "datasets/raw_dataset.h"

namespace halognn {

inline constexpr std::array all_splits{Split::train, Split::valid, Split::test};

// Comes after the labels. Refuses an unknown node, a second split and an unlabelled training node.
void add_to_split(Dataset& dataset, Split split, GlobalId row, const Place& place);

// Nothing can be scored without a label. `kind` is "node" or "edge".
void drop_unlabelled_from_splits(NodeData& nodes, const char* kind, const Notify& notify);

// Where an example stands in the order that a drawn split cuts. Its `key` is a hash of its ids, so
// that a graph that grows keeps its examples in their splits.
std::uint64_t split_order(std::uint64_t seed, std::uint64_t key);

// Divides each class by `shares`, and gives it a training example if there are any. A multi-label
// node counts for its rarest label. Those of one class and one key stay together.
void draw_split(NodeData& nodes, const std::function<std::uint64_t(Count row)>& key_of,
                const std::vector<std::string>& class_names, std::span<const double> shares,
                std::uint64_t seed);

}  // namespace halognn
