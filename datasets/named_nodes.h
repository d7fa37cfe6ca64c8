// Nodes that a text file lists one by one under their ids.
#pragma once

#include "datasets/dangling_edges.h"
#include "datasets/id_index.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Refuses an empty id, and one that the index has.
void add_new_node(IdIndex& ids, std::string_view id, const Place& place);

// Adds the edge, unless it dangles.
void add_edge_between(const IdIndex& ids, std::string_view source, std::string_view destination,
                      EdgeList& edges, DanglingEdges& dangling, const Place& place);

// Refuses a cell that is not a finite float32.
float parse_feature(std::string_view cell, const Place& place);

// `labels` numbers each node's class in `classes`. The dataset has them in sorted order.
void set_named_nodes(Dataset& dataset, const IdIndex& ids, const IdIndex& classes,
                     const std::vector<GlobalId>& labels, FeatureStream features);

// Nodes that only edges name are in the order of their first edges, or ascend if all are numbers.
// The edges then follow them.
NodeData nodes_named_by(EdgeList& edges, const IdIndex& ids);

// The labels are places in `classes`, and become places among their sorted names.
void sort_classes(Dataset& dataset, const IdIndex& classes);

}  // namespace halognn
