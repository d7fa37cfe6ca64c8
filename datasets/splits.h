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

// Nothing can be scored without a label.
void drop_unlabelled_from_splits(NodeData& nodes, const Notify& notify);

// Divides each class by `shares`, and gives it a training node if there are any. A multi-label node
// counts for its rarest label. A hash of the seed and the id orders each class, so that a graph
// that grows keeps its nodes in their splits.
void draw_split(Dataset& dataset, std::span<const double> shares, std::uint64_t seed);

}  // namespace halognn
