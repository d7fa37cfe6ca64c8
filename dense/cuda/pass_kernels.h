// Kernel bodies for curves and scales, by octets. dense/passes.h says what they compute.
#pragma once

#include "base/cuda/views.h"
#include "dense/passes.h"

namespace halognn::gpu {

struct NonlinearEntries {
  NonlinearPass<MatrixView, Span<GlobalId>> pass;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = pass.input.octet(index);
    const std::uint64_t key = pass.dropout.key_in(pass.dataset_rows, row);
    Entries entries = pass.input.load(row, octet);
    const Entries gradient = pass.backward ? pass.output.load(row, octet) : Entries{};
    for (int at = 0; at < Octet::size; ++at) {
      const ValueAndSlope point = nonlinearity_at(pass.kind, entries[at]);
      entries[at] = (pass.backward ? gradient[at] * point.slope : point.value) *
                    pass.dropout.factor(key, octet[at]);
    }
    (pass.backward ? pass.input : pass.output).store(row, octet, entries);
  }
};

// See op::ScaleRows.
struct ScaleEntries {
  MatrixView output;
  MatrixView input;
  Span<float> factors;
  MatrixView divisors;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count index) const {
    const Octet octet = output.octet(index);
    if (factors[row] == 0) return output.store(row, octet, {});
    Entries entries = input.load(row, octet);
    if (divisors.columns > 0) {
      const Entries by = divisors.load(row, octet);
      for (int at = 0; at < Octet::size; ++at) entries[at] /= by[at];
    }
    output.store(row, octet, scaled(entries, factors[row]));
  }
};

}  // namespace halognn::gpu
