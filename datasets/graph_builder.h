// Turns a list of edges into a dataset's graph, in an order that does not depend on the list's.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

// `make_undirected` adds reverses and merges repeats, which keep their largest weight.
void set_edges(Dataset& dataset, EdgeList edges, bool make_undirected, const Notify& notify);

}  // namespace halognn
