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

Setting threads_setting(int& threads);

struct ComputeOptions {
  DeviceOptions device;
  int threads = 0;  // 0 follows the cores that the rank has.

  Settings settings();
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
