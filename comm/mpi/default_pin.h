// Unless it is told otherwise, Open MPI pins the ranks of a small job to one core each. That suits
// programs without threads.
#pragma once

#include <sys/types.h>

#include <optional>

#include "comm/mpi/communicator.h"

namespace halognn {

// This rank is one of `local_ranks` that `launcher` started on this host.
struct DefaultPin {
  pid_t launcher;
  Count local_rank;
  Count local_ranks;
};

// Collective. Nothing unless Open MPI started this rank, and the user chose no placement.
std::optional<DefaultPin> find_default_pin(Communicator& ranks);

}  // namespace halognn
