// GAT's terms. Each is the dot product of a head's columns of a vertex's values with those of a
// vector, and there is a vector for each end of an edge.
#pragma once

#include <array>

#include "base/ids.h"

namespace halognn {

// As in aggregate/edge_walks.h, these are handles or a back end's views.
template <class Rows, class Values>
struct HeadTerms {
  struct End {
    Values vector;
    Rows terms;  // Backward, their gradient.
    Values vector_gradient;
  };

  Rows values;
  std::array<End, 2> ends;  // The source's, and the destination's.
  // If it is set, the pass goes backward. It adds to this, and sets the vectors' gradients.
  Rows values_gradient;

  template <class View>
  [[nodiscard]] auto viewed(View view) const {
    HeadTerms<decltype(view(values)), decltype(view(ends[0].vector))> views{
        .values = view(values), .values_gradient = view(values_gradient)};
    for (std::size_t end = 0; end < ends.size(); ++end)
      views.ends[end] = {view(ends[end].vector), view(ends[end].terms),
                         view(ends[end].vector_gradient)};
    return views;
  }
};

}  // namespace halognn
