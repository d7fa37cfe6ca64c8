// Labels that come as numbers: one class a node, or a 0 or 1 for each of several tasks.
#pragma once

#include <span>

#include "datasets/input/npy.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Makes the nodes multi-label and all unlabelled.
void start_tasks(NodeData& nodes, Count tasks, const std::string& origin);

// `values` has `columns` for each node. NaN and -1 mean no label. Classes are named by number.
void set_labels(Dataset& dataset, std::span<const double> values, Count columns,
                const PlaceOfRow& place_of, const Notify& notify);
void set_labels(Dataset& dataset, const NpyArray& array, const Notify& notify);

// Tasks of which every labelled node has exactly one become classes.
void collapse_one_hot(NodeData& nodes, const Notify& notify);

}  // namespace halognn
