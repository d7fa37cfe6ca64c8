// Edge direction in a whole graph: measuring it and removing it.
#pragma once

#include "graph/spooled_graph.h"

namespace halognn {

// Every edge in both directions, each once and without data. A loop stays one edge.
SpooledGraph undirected(const SpooledGraph& graph);

// A hash of these rows' edges less that of their reverses, which takes no memory and misses no
// cache. Over a whole graph it adds up to zero if every edge occurs as often as its reverse.
std::uint64_t asymmetry(const Graph& rows, GlobalId first_row);

// Edges whose reverse is absent.
Count count_one_way_edges(const SpooledGraph& graph);

// Edges that equal an earlier one, in type too if there are types.
Count count_repeated_edges(const SpooledGraph& graph);

// Edges that start or end at each vertex; a loop counts twice.
std::vector<Count> total_degrees(const Graph& graph);

}  // namespace halognn
