// How ranks share rows during training. docs/exchange.md explains the modes.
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
  bool delay_output = false;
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
