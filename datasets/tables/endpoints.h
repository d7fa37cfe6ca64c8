// Turns the ids at the ends of a table's edges into rows.
#pragma once

#include "datasets/ids/dangling_edges.h"
#include "datasets/tables/edge_table.h"

namespace halognn {

// Deals with the ids that one set of nodes does not have yet.
class UnknownIds {
 public:
  UnknownIds(const KnownNodes& nodes, bool drop_dangling, DanglingEdges::Side side)
      : nodes_(nodes), dangling_(drop_dangling, nodes.file, side) {}

  // The set must lack the id. Returns its new row, unless the nodes are listed: its edge then
  // dangles.
  GlobalId meet(std::string_view id, const Place& place);
  // `edges` are those that were kept.
  void finish(const EdgeList& edges, const Notify& notify) const;

 private:
  void refuse_twin(std::string_view id, double number, const Place& place);

  const KnownNodes& nodes_;
  DanglingEdges dangling_;
  Count odd_ids_ = 0;  // Those that are no numbers from 0.
  std::string first_odd_id_;
  bool has_floats_ = false;
};

class Endpoints {
 public:
  // The two may be one object.
  Endpoints(const KnownNodes& sources, const KnownNodes& targets, bool drop_dangling);

  // Returns the batch's rows that became edges.
  const std::vector<Count>& read(const Batch& batch, std::array<Count, 2> columns, EdgeList& edges);
  void finish(const EdgeList& edges, const Notify& notify) const {
    for (const UnknownIds& unknown : unknown_) unknown.finish(edges, notify);
  }

 private:
  void look_up(const Batch& batch, std::size_t side, Count column);

  std::array<const IdIndex*, 2> ids_;
  std::size_t first_side_;           // A listed one, so that an edge that dangles adds no node.
  std::vector<UnknownIds> unknown_;  // One for each set.
  // These two are of a batch's sources, and of its targets.
  std::array<std::vector<IdIndex::Key>, 2> keys_;
  std::array<std::vector<GlobalId>, 2> found_;
  std::vector<Count> kept_;
};

}  // namespace halognn
