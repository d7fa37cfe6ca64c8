// Kernel bodies for aggregate/head_terms.h.
#pragma once

#include "aggregate/head_terms.h"
#include "base/cuda/team.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

struct HeadTermWork {
  HeadTerms<MatrixView, Span<float>> pass;
  int heads;
  int head_columns;

  [[nodiscard]] constexpr MatrixView columns_of(const MatrixView& matrix, int head) const {
    return matrix.column_range(Count{head} * head_columns, head_columns);
  }
  [[nodiscard]] constexpr MatrixView layout() const {
    return {.columns = head_columns, .precision = pass.values.precision};
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries vector(int end, int head, Octet octet) const {
    return load(pass.ends[end].vector.part(Count{head} * head_columns, head_columns), octet);
  }
};

// A team takes one head of one row.
struct FindHeadTerms {
  HeadTermWork work;

  HALOGNN_HOST_DEVICE void operator()(Count cell, const Team& team) const {
    const Count row = cell / work.heads;
    const auto head = static_cast<int>(cell % work.heads);
    PerLane<std::array<float, 2>> parts;
    team.each([&](int lane) {
      for (int index = lane; index < work.layout().octets(); index += team.size()) {
        const Octet octet = work.layout().octet(index);
        const Entries values = work.columns_of(work.pass.values, head).load(row, octet);
        for (int end = 0; end < 2; ++end)
          parts[lane][end] += dot(values, work.vector(end, head, octet));
      }
    });
    for (int end = 0; end < 2; ++end) {
      const float term = team.sum([&](int lane) { return parts[lane][end]; });
      team.once([&] { work.pass.ends[end].terms.set(row, head, term); });
    }
  }
};

// A thread takes an octet of a head, in the rows that are congruent to its strip. Each end has a
// row of subtotals for each strip.
struct AddHeadTermGradients {
  HeadTermWork work;
  std::array<MatrixView, 2> subtotals;

  HALOGNN_HOST_DEVICE void operator()(Count strip, Count index) const {
    const auto head = static_cast<int>(index / work.layout().octets());
    const Octet octet = work.layout().octet(index % work.layout().octets());
    const MatrixView values = work.columns_of(work.pass.values, head);
    const MatrixView gradient = work.columns_of(work.pass.values_gradient, head);
    const std::array<Entries, 2> vectors{work.vector(0, head, octet), work.vector(1, head, octet)};
    std::array<Entries, 2> sums{};
    for (Count row = strip; row < values.rows; row += subtotals[0].rows) {
      const Entries own = values.load(row, octet);
      Entries total = gradient.load(row, octet);
      for (int end = 0; end < 2; ++end) {
        const float factor = work.pass.ends[end].terms(row, head);
        add_to(total, vectors[end], factor);
        add_to(sums[end], own, factor);
      }
      gradient.store(row, octet, total);
    }
    for (int end = 0; end < 2; ++end)
      work.columns_of(subtotals[end], head).store(strip, octet, sums[end]);
  }
};

}  // namespace halognn::gpu
