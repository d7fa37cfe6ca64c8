// For tests that run on every rank. They use EXPECT: an ASSERT on one rank would strand the rest.
#pragma once

#include "device/open.h"
#include "remote/job.h"

namespace halognn {

Communicator& world();
// Null unless the job has a server.
Connection* server_connection();
// Collective. The server's as it is, or else the one that test_options names for this rank.
std::unique_ptr<Device> rank_device(Precision precision = Precision::fp32,
                                    GpuMath math = GpuMath::reproducible);

}  // namespace halognn
