// Orders the ranks that see the same GPUs, so that each can take its own.
#pragma once

#include <string>

#include "comm/mpi/communicator.h"
#include "device/open.h"

namespace halognn {

struct DeviceTurn {
  Count turn = 0;       // As open_device takes it.
  std::string warning;  // If some ranks share a GPU; else empty.
};

// Collective.
DeviceTurn take_device_turn(Communicator& ranks, const DeviceOptions& options);

}  // namespace halognn
