// How ranks share rows during training. docs/exchange.md explains the modes.
#pragma once

#include <array>

#include "base/ids.h"

namespace halognn {

enum class ExchangeMode { exact, delayed, none };
enum class Wire { fp32, bf16, int8 };

// In the order of the values above.
inline constexpr std::array exchange_mode_names{"exact", "delayed", "none"};
inline constexpr std::array wire_names{"fp32", "bf16", "int8"};

inline const char* name_of(ExchangeMode mode) {
  return exchange_mode_names.at(static_cast<std::size_t>(mode));
}
inline const char* name_of(Wire wire) { return wire_names.at(static_cast<std::size_t>(wire)); }

struct ExchangeOptions {
  ExchangeMode mode = ExchangeMode::exact;
  Count delay = 5;
  bool delay_output = false;
  Wire wire = Wire::fp32;
};

}  // namespace halognn
