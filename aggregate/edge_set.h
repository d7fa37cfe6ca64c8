// Edges for the kernels that walk them one by one: by destination, and for gradients by source.
#pragma once

#include <memory>

#include "graph/csr.h"

namespace halognn {

struct EdgeSet {
  std::shared_ptr<const Csr> incoming;
  Count first_edge = 0;     // The edges are numbered on from this, in the order of `incoming`.
  bool have_values = true;  // Attention keeps none, and so needs no numbers.
  Csr outgoing;
  std::vector<Count> outgoing_edges;  // The number of each entry of `outgoing`.

  [[nodiscard]] const Csr& in_order(bool by_source) const {
    return by_source ? outgoing : *incoming;
  }
  void index_by_source(Count sources) {
    outgoing = transposed(*incoming, sources);
    if (have_values) outgoing_edges = places_by_column(*incoming, sources, first_edge);
  }
};

}  // namespace halognn
