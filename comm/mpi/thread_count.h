// How many threads a rank should run: the cores that it may use, shared with its neighbours.
#pragma once

#include <string>

#include "comm/mpi/communicator.h"

namespace halognn {

struct ThreadChoice {
  int threads = 1;
  std::string warning;  // About a launch that leaves cores idle or overloads them; else empty.
};

// Collective. A positive `requested` wins, then OMP_NUM_THREADS. Later parallel loops obey it.
ThreadChoice start_threads(Communicator& ranks, int requested);

}  // namespace halognn
