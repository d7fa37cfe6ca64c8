// The pairs of one pass on a device: how the rows of their ends reach them, and how the gradients
// go back. Rows always travel exactly, in float32.
#pragma once

#include <optional>

#include "comm/pairs/negative_pool.h"

namespace halognn {

struct PairUse {
  Count width = 0;
  bool takes_dots = false;  // Otherwise each pair gets a copy of its ends' rows.
  bool has_scores = false;
  bool trains = false;
};

// Every call that names the targets or the dots is collective. `rows` and `gradient` have a row for
// each of this rank's vertices, and `by_pair` one for each pair.
class PairGraph {
 public:
  PairGraph(HaloLink& link, PairPlan plan, const PairUse& use, const NodeData& nodes,
            std::span<const GlobalId> dataset_rows);

  [[nodiscard]] const std::vector<LocalId>& listed() const { return listed_; }
  [[nodiscard]] Count negatives() const { return negatives_; }
  [[nodiscard]] IntegersId drawn() const { return drawn_; }
  [[nodiscard]] MatrixId features() const { return features_; }
  // A link's score is one number, which a matrix would pad to sixteen. A loss leaves its gradient
  // here.
  [[nodiscard]] FloatsId scores() const { return scores_; }

  void find_dots(Count epoch, MatrixId rows);
  void add_dots_gradient(MatrixId rows, MatrixId gradient, bool accumulate);

  void take_sources(MatrixId rows, MatrixId by_pair);
  void take_targets(Count epoch, MatrixId rows, MatrixId by_pair);
  void add_sources_gradient(MatrixId by_pair, MatrixId gradient, bool accumulate);
  void add_targets_gradient(MatrixId by_pair, MatrixId gradient, bool accumulate);

 private:
  // Gives each of some rows one row of a matrix, and adds their gradients up again.
  struct Picker {
    Adjacency pick;
    Adjacency add_back;
  };
  struct Block {
    TargetKind kind;
    Edges edges;  // From the targets to the sources.
    Picker picker;
    MatrixId targets;
  };
  // It submits one block's part of its targets' gradient.
  using BlockGradient = std::function<void(const Block&, MatrixId result, bool accumulate)>;

  [[nodiscard]] Picker picker_of(Csr picks, Count rows) const;
  // Calls visit(block) once each has its targets' rows, while the later ones' travel.
  void fetch_targets(Count epoch, MatrixId rows, const std::function<void(const Block&)>& visit);
  void return_gradients(MatrixId gradient, bool accumulate, const BlockGradient& find);

  Device& device_;
  PairUse use_;
  std::vector<LocalId> listed_;
  Count negatives_;
  Integers drawn_;
  Matrix features_;
  Floats scores_;
  std::vector<Block> blocks_;
  Picker sources_;
  Picker lent_;
  std::optional<HaloChannel> fetching_;
  std::optional<HaloChannel> returning_;
  std::optional<NegativePool> pool_;
};

}  // namespace halognn
