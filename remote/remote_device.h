// The device that runs in another rank.
#pragma once

#include "remote/connection.h"

namespace halognn {

// The connection must outlive it.
std::unique_ptr<Device> open_remote_device(Connection& connection);

}  // namespace halognn
