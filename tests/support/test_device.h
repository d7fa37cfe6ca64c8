// The device that the tests run on. HALOGNN_TEST_DEVICES lists one for each rank, such as
// "cuda,cpu"; later ranks take the last, and the default is the CPU. "cusparse" is a GPU with that
// kernel, and "nccl" one that the MPI tests link to the others.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "device/open.h"

namespace halognn {

inline DeviceOptions device_named(const std::string& name) {
  if (name == "cusparse") return {.kind = DeviceKind::cuda, .gpu_kernel = GpuKernel::cusparse};
  if (name == "nccl") return {.kind = DeviceKind::cuda, .gpu_exchange = GpuExchange::nccl};
  const auto* known = std::find(device_names.begin(), device_names.end(), name);
  if (known == device_names.end()) throw std::invalid_argument("there is no device " + name);
  return {static_cast<DeviceKind>(known - device_names.begin())};
}

inline DeviceOptions test_options(Count rank = 0) {
  const char* chosen = std::getenv("HALOGNN_TEST_DEVICES");
  std::istringstream list(chosen == nullptr ? "cpu" : chosen);
  std::string name;
  for (Count at = 0; at <= rank; ++at) std::getline(list, name, ',');
  return device_named(name);
}

inline std::unique_ptr<Device> test_device(Precision precision = Precision::fp32,
                                           GpuMath math = GpuMath::reproducible) {
  DeviceOptions options = test_options();
  options.gpu_math = math;
  options.precision = precision;
  return open_device(options, 0);
}

}  // namespace halognn
