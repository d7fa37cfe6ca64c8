// Sets a rank up to compute: its threads and its device.
#pragma once

#include <memory>
#include <string>

#include "aggregate/kernels.h"
#include "base/notify.h"
#include "base/setting.h"
#include "comm/mpi/communicator.h"
#include "device/open.h"

namespace halognn {

inline Setting threads_setting(int& threads) {
  constexpr Count max_threads = 2048;
  return {"threads", field::whole(threads, 1, max_threads),
          "Threads of each rank (default: its cores)", Scope::local};
}

struct ComputeOptions {
  DeviceOptions device;
  int threads = 0;  // 0 follows the cores that the rank has.

  Settings settings() {
    using namespace field;
    const std::string served = "if the device is remote, give it to 'halognn serve'";
    return {{"device", choice(device.kind, device_names),
             "Where this rank computes; ranks may differ", Scope::local},
            {"kernel", one_of(device.kernel, kernel_names()), "The CPU's aggregation kernel",
             Scope::local, Condition{"device", "cpu", served}},
            {"precision", choice(device.precision, precision_names),
             "mixed stores activations in 16 bits", Scope::kept,
             Condition{"device", "remote", served, "fp32", true}},
            {"gpu-math", choice(device.gpu_math, gpu_math_names),
             "fast lets products round their factors to TF32", Scope::local,
             Condition{"device", "cuda", served}},
            {"gpu-kernel", choice(device.gpu_kernel, gpu_kernel_names),
             "The GPU's aggregation kernel; cusparse's sums vary from run to run", Scope::local,
             Condition{"device", "cuda", served}},
            {"gpu-exchange", choice(device.gpu_exchange, gpu_exchange_names),
             "How rows pass between GPUs; auto takes NCCL if every rank has it and its own GPU",
             Scope::local, Condition{"device", "cuda"}},
            threads_setting(threads)};
  }
};

struct RankSetup {
  std::string device;
  int threads = 1;
  std::string host;
};

struct Compute {
  std::unique_ptr<Device> device;
  std::vector<RankSetup> setups;  // The root has every rank's, and the others have none.
};

// Collective.
Compute start_compute(Communicator& ranks, const ComputeOptions& options, const Notify& notify);

}  // namespace halognn
