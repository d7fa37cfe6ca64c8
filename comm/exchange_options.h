// How ranks share rows during training. docs/exchange.md explains the modes.
#pragma once

#include "base/ids.h"

namespace halognn {

enum class ExchangeMode { exact, delayed, none };
enum class Wire { fp32, bf16, int8 };

struct ExchangeOptions {
  ExchangeMode mode = ExchangeMode::exact;
  Count delay = 5;
  bool delay_output = false;
  Wire wire = Wire::fp32;
};

}  // namespace halognn
