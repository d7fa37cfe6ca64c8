// Edge direction in a whole graph: measuring it and removing it.
#pragma once

#include "graph/csr.h"

namespace halognn {

// Every edge in both directions, each once. A loop stays one edge.
Graph undirected(const Graph& graph);

// Edges whose reverse is absent.
Count count_one_way_edges(const Graph& graph);

// Edges that equal an earlier one, in type too if there are types.
Count count_repeated_edges(const Graph& graph, std::span<const std::int32_t> types = {});

// Edges that start or end at each vertex; a loop counts twice.
std::vector<Count> total_degrees(const Graph& graph);

}  // namespace halognn
