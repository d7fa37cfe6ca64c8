// The device that the tests run on. HALOGNN_TEST_DEVICES lists one for each rank, such as
// "cuda,cpu"; later ranks take the last, and the default is the CPU. "cuda-fast" is a GPU with fast
// math.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "device/open.h"

namespace halognn {

inline DeviceOptions device_named(const std::string& name) {
  if (name == "cuda-fast") return {.kind = DeviceKind::cuda, .gpu_math = GpuMath::fast};
  const auto* known = std::find(device_names.begin(), device_names.end(), name);
  if (known == device_names.end()) throw std::invalid_argument("there is no device " + name);
  return {static_cast<DeviceKind>(known - device_names.begin())};
}

inline std::unique_ptr<Device> test_device(Count rank = 0) {
  const char* chosen = std::getenv("HALOGNN_TEST_DEVICES");
  std::istringstream list(chosen == nullptr ? "cpu" : chosen);
  std::string name;
  for (Count at = 0; at <= rank; ++at) std::getline(list, name, ',');
  return open_device(device_named(name), rank);
}

}  // namespace halognn
