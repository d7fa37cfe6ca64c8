// Turns a list of edges into a dataset's graph. Only repeated edges keep the list's order.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

// `make_undirected` adds reverses and merges repeats, which keep their largest weight.
void set_edges(Dataset& dataset, EdgeList edges, bool make_undirected, const Notify& notify);

}  // namespace halognn
