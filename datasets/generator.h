// Synthetic stand-ins for real graphs: skewed degrees, communities, and labels that can be learnt.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "graph/dataset.h"

namespace halognn {

struct GraphShape {
  Count nodes = 10'000;
  Count edges = 160'000;  // Each direction counts.
  Count features = 32;
  Count classes = 8;
  double train_share = 0.5;
  double valid_share = 0.2;
  Count community_size = 200;
  // An edge stays in its community, or else in its class, with these chances.
  double within_community = 0.6;
  double within_class = 0.25;
  Count edge_types = 0;  // Each direction of an edge draws its own.
};

// The sizes of well-known datasets, by name.
const std::map<std::string, GraphShape>& known_shapes();

// Multiplies nodes and edges, which keeps the mean degree.
GraphShape scaled(GraphShape shape, double scale);

// The graph is undirected and simple. Degrees are log-normal, nodes form communities, and
// communities form classes. Ids carry no trace of them. The result does not depend on the threads.
// Repeated edges are drawn again, so the count may fall short by a thousandth, or by more on a very
// dense graph.
Dataset generate_dataset(const GraphShape& shape, std::uint64_t seed);

}  // namespace halognn
