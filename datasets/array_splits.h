// A split from NumPy arrays: lists of nodes, or masks that may hold several splits.
#pragma once

#include "datasets/input/array_set.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Comes after the labels. `index` picks one of several splits.
void take_splits(ArraySet& arrays, Count index, Dataset& dataset, const Notify& notify);

}  // namespace halognn
