// Turns a list of edges into a dataset's graph. Only repeated edges keep the list's order.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

// An edge that weighs 0 is no edge, as a matrix's stored zero is none.
void drop_weightless(EdgeList& edges, const Notify& notify);

// `make_undirected` adds reverses, and merges the edges that agree in ends, type and features.
// Their weights add up in each direction, and both directions get the larger sum, so that a second
// pass changes nothing. A direction that has features of its own keeps them, and takes none from
// the other. After a split by time, a weighted edge that training sees stays apart from a later
// one.
void set_edges(Dataset& dataset, EdgeList edges, bool make_undirected, const Notify& notify);

}  // namespace halognn
