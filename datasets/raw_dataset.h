// What a reader makes of its files: the nodes, and the edges as they were listed.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/notify.h"
#include "graph/dataset.h"

namespace halognn {

// Says where in a file the reader is. Only a message calls it.
using Place = std::function<std::string()>;
using PlaceOfRow = std::function<std::string(Count row)>;

struct RawDataset {
  Dataset dataset;  // Without its graph and edge data.
  EdgeList edges;
  bool undirected = false;  // The format leaves out the reverses of its edges.
  // These two follow the edges, if a table gives them. They lack any reverses that were added.
  NodeData edge_labels;
  Spool<std::uint8_t> edge_splits;
  bool has_given_pairs = false;  // The dataset already has the links to learn and to score.
};

// How many nodes there are, and what says so.
struct NodeCount {
  Count nodes = 0;
  std::string witness;
};

// Refuses more nodes than ids can number, or than memory can hold a few values for.
void require_node_memory(Count nodes, const std::string& place);
// A count that only a header claims would otherwise be allocated. `entries` are those read.
void require_plausible_nodes(Count nodes, Count entries, const std::string& place);

// For formats that count nodes from 1: predictions then use the file's numbers.
NodeData nodes_counted_from_one(Count count);

// These refuse what is not a finite float32.
float checked_weight(double weight, const Place& place);
float parse_weight(std::string_view text, const Place& place);

}  // namespace halognn
