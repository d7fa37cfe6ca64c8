// Turns the ids at the ends of a table's edges into rows.
#pragma once

#include "datasets/ids/dangling_edges.h"
#include "datasets/tables/edge_table.h"

namespace halognn {

class Endpoints {
 public:
  Endpoints(const KnownNodes& nodes, bool drop_dangling)
      : nodes_(nodes), dangling_(drop_dangling, nodes.file) {}

  // Returns the batch's rows that became edges.
  const std::vector<Count>& read(const Batch& batch, std::array<Count, 2> columns, EdgeList& edges);
  void finish(const EdgeList& edges, const Notify& notify) const;

 private:
  // The row of an id that is not yet known, unless the nodes are listed.
  GlobalId meet(const Batch& batch, Count row, Count column);
  void refuse_twin(std::string_view id, double number, const Batch& batch, Count row);

  const KnownNodes& nodes_;
  DanglingEdges dangling_;
  std::vector<IdIndex::Key> keys_;
  std::vector<Count> kept_;
  Count odd_ids_ = 0;  // Those that are no numbers from 0.
  std::string first_odd_id_;
  bool has_floats_ = false;
};

}  // namespace halognn
