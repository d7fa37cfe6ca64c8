// Nodes that a text file lists one by one under their ids.
#pragma once

#include "datasets/ids/dangling_edges.h"
#include "datasets/ids/id_index.h"
#include "datasets/labels/classes.h"

namespace halognn {

// Refuses an empty id, and one that the index has. A `remedy` replaces the usual advice on that.
void add_new_node(IdIndex& ids, std::string_view id, const Place& place,
                  std::string_view remedy = {});

// Adds the edge, unless it dangles.
void add_edge_between(const IdIndex& ids, std::string_view source, std::string_view destination,
                      EdgeList& edges, DanglingEdges& dangling, const Place& place);

// Refuses a cell that is not a finite float32.
float parse_feature(std::string_view cell, const Place& place);

// `labels` are the numbers that `classes` gave.
void set_named_nodes(Dataset& dataset, const IdIndex& ids, const ClassReader& classes,
                     std::vector<std::int32_t> labels, const Notify& notify);

}  // namespace halognn
