// How ranks share rows during training.
//
// Let A be a layer's exact aggregation, and z its input. Let L be the edges of A between vertices
// of one owner, with each row rescaled to the sum that it has in A. A row with no such edge is
// zero. `delayed` and `none` compute
//
//   forward    y  = L z + C          where C stands for (A - L) z
//   backward   dz = transpose(L) g   with no messages
//
// `none` takes C as zero, like DistGNN's 0c. `delayed` renews it in slices, as delayed_sum.h says.
// Remote rows that are simply kept from earlier epochs can score below sending nothing, whereas a
// stale correction to a current estimate is small wherever neighbours resemble each other. Stale
// gradients can make training diverge, so none are used. `distgnn` is in clone_sum.h.
//
// The mode and the wire apply only to the fixed sums of training. All else is exact, in float32.
#pragma once

#include <array>

#include "dense/wire.h"

namespace halognn {

enum class ExchangeMode { exact, delayed, none, distgnn };

// In the order of the values above.
inline constexpr std::array exchange_mode_names{"exact", "delayed", "none", "distgnn"};

struct ExchangeOptions {
  ExchangeMode mode = ExchangeMode::exact;
  Count delay = 5;
  bool delay_output = false;  // Delaying the last layer too can leave a high final loss.
  Wire wire = Wire::fp32;

  // Any other exchange depends on the shape of its messages, as do the checkpoints that it leaves.
  [[nodiscard]] bool is_exact() const { return mode == ExchangeMode::exact && wire == Wire::fp32; }
  // Whether it uses rows of earlier epochs.
  [[nodiscard]] bool keeps_rows() const {
    return mode == ExchangeMode::delayed || mode == ExchangeMode::distgnn;
  }
  [[nodiscard]] bool delays(bool last_layer) const {
    return mode == ExchangeMode::delayed && (!last_layer || delay_output);
  }
};

}  // namespace halognn
