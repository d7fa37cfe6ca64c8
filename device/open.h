// Chooses a rank's device by name.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "device/device.h"

namespace halognn {

enum class DeviceKind { cpu, cuda, remote };
enum class GpuMath { reproducible, fast };

// In the order of the values above.
inline constexpr std::array device_names{"cpu", "cuda", "remote"};
inline constexpr std::array gpu_math_names{"reproducible", "fast"};

inline const char* name_of(DeviceKind kind) {
  return device_names.at(static_cast<std::size_t>(kind));
}
inline const char* name_of(GpuMath math) {
  return gpu_math_names.at(static_cast<std::size_t>(math));
}

// Ends the description of a GPU that has it, which is all that a remote client sees.
inline constexpr const char* fast_math_note = ", fast math";

struct DeviceOptions {
  DeviceKind kind = DeviceKind::cpu;
  std::string kernel = "auto";
  Precision precision = Precision::fp32;
  GpuMath gpu_math = GpuMath::reproducible;
  std::function<std::unique_ptr<Device>()> open_remote;  // Whoever starts the job knows the server.
};

// `turn` counts the earlier ranks on this machine that use the same kind of device.
std::unique_ptr<Device> open_device(const DeviceOptions& options, Count turn);

// What the CUDA module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] Device* halognn_open_cuda(GpuMath math, Count turn);

}  // namespace halognn
