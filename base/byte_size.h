// Sizes of memory and traffic, as messages give them.
#pragma once

#include <fmt/format.h>

#include <string>

#include "base/ids.h"

namespace halognn {

inline std::string format_bytes(double bytes) {
  if (bytes < 0x1p20) return fmt::format("{:.1f} KiB", bytes / 0x1p10);
  if (bytes < 0x1p30) return fmt::format("{:.1f} MiB", bytes / 0x1p20);
  return fmt::format("{:.2f} GiB", bytes / 0x1p30);
}

inline std::string format_bytes(Count bytes) { return format_bytes(static_cast<double>(bytes)); }

}  // namespace halognn
