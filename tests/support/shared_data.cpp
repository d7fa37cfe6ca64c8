#include "tests/support/shared_data.h"

#include <cstdlib>
#include <stdexcept>

namespace halognn {

std::optional<std::filesystem::path> shared_folder() {
  if (std::filesystem::is_directory(HALOGNN_SHARED "/parity")) return HALOGNN_SHARED;
  if (std::getenv("CI") != nullptr) throw std::runtime_error("CI needs " HALOGNN_SHARED);
  return std::nullopt;
}

}  // namespace halognn
