// Edges with an end that is no node.
#pragma once

#include "datasets/raw_dataset.h"

namespace halognn {

// `pairs` has each edge's source and destination, in turn. Refuses, or else drops, the edges with
// an end that is not a row.
EdgeList edges_between_rows(const Blocks<std::vector<GlobalId>>& pairs, const SpooledEdgeData& data,
                            const NodeCount& count, const PlaceOfRow& place_of, bool drop,
                            const Notify& notify);

// Edges to a node that the node file lacks. They are an error unless the user drops them.
class DanglingEdges {
 public:
  DanglingEdges(bool drop, std::string node_file) : drop_(drop), node_file_(std::move(node_file)) {}

  void add(std::string_view id, const Place& place);
  // Call it once all edges are read, so that the message can count them.
  void settle(Count kept, const Notify& notify) const;

 private:
  bool drop_;
  std::string node_file_;
  std::string first_;
  Count count_ = 0;
};

}  // namespace halognn
