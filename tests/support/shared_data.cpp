#include "tests/support/shared_data.h"

#include <cstdlib>
#include <stdexcept>

namespace halognn {

std::optional<std::filesystem::path> shared_folder() {
  const char* moved = std::getenv("HALOGNN_SHARED");
  std::filesystem::path folder = moved == nullptr ? HALOGNN_SHARED : moved;
  if (std::filesystem::is_directory(folder / "parity")) return folder;
  if (std::getenv("CI") != nullptr) throw std::runtime_error("CI needs " + folder.string());
  return std::nullopt;
}

}  // namespace halognn
