#include "cli/version.h"

#include <commit.h>
#include <fmt/format.h>

#include "bench/machine_peaks.h"

namespace halognn {

std::string short_version() { return HALOGNN_VERSION "+" HALOGNN_COMMIT; }

std::string version_text() {
  return fmt::format("halognn {}\ncommit: {}\nbuilt with: {}\nSIMD on this CPU: {}\nCUDA: {}",
                     HALOGNN_VERSION, HALOGNN_COMMIT, HALOGNN_LIBRARIES, instruction_set(),
                     HALOGNN_CUDA);
}

}  // namespace halognn
