// Divides a host's memory and processor time among the job's ranks on it.
#pragma once

#include "base/control_groups.h"
#include "comm/mpi/communicator.h"

namespace halognn {

// A limit, and what the ranks under it ask for.
struct Demand {
  double amount = 0;
  double asked = 0;
  Count ranks = 0;
};

// Collective. Of this rank's `limits`, the one that is shortest of what its ranks ask for. With no
// limits, the amount is infinite.
Demand tightest_limit(Communicator& ranks, std::vector<SharedLimit> limits, double asked);

// Collective. Refuses the job unless each host has room for what its ranks have claimed and `bytes`
// more. Memory is claimed lazily, so the kernel would otherwise end the job with no message.
void require_host_memory(Communicator& ranks, double bytes, const std::string& what,
                         const std::string& remedy);

}  // namespace halognn
