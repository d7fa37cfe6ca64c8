// Gives each pair to the part that owns its source.
#pragma once

#include "graph/pairs.h"

namespace halognn {

class DealtPairs {
 public:
  // Row p of `owned` lists part p's vertices, in its order.
  DealtPairs(ListedPairs all, const Graph& owned);

  [[nodiscard]] Pairs of_part(Count part) const;

 private:
  ListedPairs all_;
  std::vector<NodePlace> places_;
  BasicCsr<GlobalId> numbers_;  // By part.
};

}  // namespace halognn
