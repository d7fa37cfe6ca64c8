// Joins the ranks' devices by a direct link, where that is wanted and all of them can.
#pragma once

#include <string>

#include "comm/mpi/communicator.h"
#include "device/open.h"

namespace halognn {

// Collective. Returns a line that says how rows will pass between GPUs, or nothing if that is
// plain.
std::string link_devices(Communicator& ranks, Device& device, GpuExchange wish, bool share_a_gpu);

}  // namespace halognn
