// For tests that run on every rank. They use EXPECT: an ASSERT on one rank would strand the rest.
#pragma once

#include "remote/job.h"

namespace halognn {

Communicator& world();
// Null unless the job has a server.
Connection* server_connection();
// The server's, or else this rank's test_device.
std::unique_ptr<Device> rank_device();

}  // namespace halognn
