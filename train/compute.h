// Sets a rank up to compute: its threads and its device.
#pragma once

#include <memory>
#include <string>

#include "base/notify.h"
#include "comm/communicator.h"
#include "device/device.h"

namespace halognn {

struct ComputeOptions {
  std::string kernel = "auto";
  int threads = 0;  // 0 follows the cores that the rank has.
};

struct Compute {
  std::unique_ptr<Device> device;
  int threads = 1;
};

// Collective.
Compute start_compute(Communicator& ranks, const ComputeOptions& options, const Notify& notify);

}  // namespace halognn
