// Kernel bodies that sum a matrix's columns in rounds, in a fixed order.
#pragma once

#include "base/cuda/team.h"
#include "base/cuda/views.h"

namespace halognn::gpu {

// The first round of a sum over rows: each row of `sums` takes the rows that are congruent to it.
template <Form form>
struct FoldOctets {
  MatrixView input;
  MatrixView sums;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = input.octet(index);
    Entries total{};
    for (Count first = row; first < input.rows; first += 4 * sums.rows) {
      std::array<Fetched, 4> rows{};
      for (int at = 0; at < 4; ++at) {
        if (first + at * sums.rows < input.rows)
          rows[at] = input.fetch<form>(first + at * sums.rows, octet);
      }
      for (const Fetched& each : rows) add_to(total, decoded<form>(each));
    }
    sums.store<Form::floats>(row, octet, total);
  }
};

// Of a float32 matrix, in every `step`th row from the first.
HALOGNN_HOST_DEVICE inline double column_sum(const MatrixView& matrix, Count column, Count first,
                                             Count step) {
  const Span<float> entries{static_cast<float*>(matrix.data)};
  double sum = 0;
  for (; first < matrix.rows; first += 16 * step) {
    std::array<float, 16> terms{};
    for (int at = 0; at < 16; ++at) {
      const Count row = first + at * step;
      if (row < matrix.rows) terms[at] = entries[row * matrix.stride + column];
    }
    for (const float term : terms) sum += term;
  }
  return sum;
}

// A later round.
struct FoldRows {
  MatrixView input;
  MatrixView sums;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count column) const {
    sums.set(row, column, static_cast<float>(column_sum(input, column, row, sums.rows)));
  }
};

// The last round, in which a team takes a column. Each of the sums has an equal run of them.
struct FinishSums {
  static constexpr Count most_sums = 3;

  MatrixView input;
  std::array<Span<float>, most_sums> sums;
  Count run;
  float scale = 1;

  HALOGNN_HOST_DEVICE void operator()(Count column, const Team& team) const {
    const Span<float>& own = sums[column / run];
    if (column % run >= own.size) return;
    const double total =
        team.sum([&](int lane) { return column_sum(input, column, lane, team.size()); });
    team.once([&] { own[column % run] = static_cast<float>(scale * total); });
  }
};

}  // namespace halognn::gpu
