// Runs the device operations of other ranks.
#pragma once

#include <optional>

#include "comm/mpi/communicator.h"
#include "device/open.h"

namespace halognn {

struct ServerOptions {
  DeviceOptions device;
  std::optional<Count> quota;  // For each client's buffers.
  // Every answer passes it on, since only a client can save its run.
  std::function<bool()> stop_requested = [] { return false; };
};

struct ClientUsage {
  Count rank = 0;
  Count answers = 0;
  Count bytes_received = 0;
  Count bytes_sent = 0;
  Count peak_bytes = 0;
  bool failed = false;
};

// Gives each client a device of its own, takes their batches in turn, and returns once all have
// left. A device's failure goes to its client alone. `turn` is as for open_device.
std::vector<ClientUsage> serve(Communicator& world, const std::vector<Count>& clients,
                               const ServerOptions& options, Count turn);

}  // namespace halognn
