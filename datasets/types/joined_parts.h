// Puts what was read from each declared table together in one dataset.
#pragma once

#include <deque>

#include "datasets/types/node_set.h"

namespace halognn {

// The edges of a table or of a foreign key, between rows of their two sets.
struct EdgePart {
  const NodeSet* source;
  const NodeSet* target;
  std::string type;  // Unless they have their own.
  std::string file;
  RawDataset raw;
  bool has_labels = false;  // It has the examples, though new data may lack their labels.
  bool is_key = false;
};

// Every type must have nodes. A single type makes a graph without types. Edge features of one name
// are one column, which is blank for the edges of tables that lack it.
RawDataset joined_parts(std::deque<NodeSet>& sets, std::deque<EdgePart>& edges,
                        const Notify& notify);

}  // namespace halognn
