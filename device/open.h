// Chooses a rank's device by name.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "device/device.h"

namespace halognn {

enum class DeviceKind { cpu, cuda, remote };
enum class GpuMath { reproducible, fast };
enum class GpuKernel { automatic, cusparse };
enum class GpuExchange { automatic, nccl, host };

// In the order of the values above.
inline constexpr std::array device_names{"cpu", "cuda", "remote"};
inline constexpr std::array gpu_math_names{"reproducible", "fast"};
inline constexpr std::array gpu_kernel_names{"auto", "cusparse"};
inline constexpr std::array gpu_exchange_names{"auto", "nccl", "host"};

// Ends the description of a GPU that has it, which is all that a remote client sees.
inline constexpr const char* fast_math_note = ", fast math";

struct DeviceOptions {
  DeviceKind kind = DeviceKind::cpu;
  std::string kernel = "auto";
  Precision precision = Precision::fp32;
  GpuMath gpu_math = GpuMath::reproducible;
  GpuKernel gpu_kernel = GpuKernel::automatic;
  GpuExchange gpu_exchange = GpuExchange::automatic;
  std::function<std::unique_ptr<Device>()> open_remote;  // Whoever starts the job knows the server.
};

// A GPU's UUID, which is the same whatever number a rank sees it under.
using GpuId = std::array<char, 16>;

// Empty unless the options ask for a GPU, and there is one.
std::vector<GpuId> visible_gpus(const DeviceOptions& options);

// `turn` counts the earlier ranks that see the same GPUs.
std::unique_ptr<Device> open_device(const DeviceOptions& options, Count turn);

// What the CUDA module exports. The first is a hash of the headers that it shares with the program.
// The caller owns the device.
extern "C" [[gnu::visibility("default")]] const char* halognn_gpu_interface();
extern "C" [[gnu::visibility("default")]] Device* halognn_open_gpu(const DeviceOptions* options,
                                                                   Count turn);
extern "C" [[gnu::visibility("default")]] void halognn_list_gpus(std::vector<GpuId>* gpus);

}  // namespace halognn
