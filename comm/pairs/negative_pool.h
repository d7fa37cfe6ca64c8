// The nodes that serve as negative targets in one epoch. Every rank draws the same ones, and gets
// their rows.
#pragma once

#include "comm/halo/halo_channel.h"
#include "comm/pairs/pair_plan.h"

namespace halognn {

class NegativePool {
 public:
  NegativePool(HaloLink& link, const NegativeRule& rule, const NodeData& nodes,
               std::span<const GlobalId> dataset_rows, Count width);

  // Collective. `owned` has a row for each of this rank's vertices.
  MatrixId draw(Count epoch, MatrixId owned);
  // Where the caller puts this rank's share of those rows' gradient.
  [[nodiscard]] MatrixId gradient() const { return gradient_; }
  // Collective.
  void add_gradient_to(MatrixId owned);

 private:
  void sum_over_ranks();

  HaloLink& link_;
  NegativeRule rule_;
  Count width_;
  std::vector<std::pair<Count, LocalId>> own_candidates_;  // By their numbers.
  std::vector<Count> own_places_;                          // In this epoch's pool.
  Integers own_vertices_;
  Matrix rows_;
  Matrix gradient_;
  // With peers, the rows pass through these three.
  Matrix own_rows_;
  std::vector<float> own_values_;
  std::vector<float> values_;
};

}  // namespace halognn
