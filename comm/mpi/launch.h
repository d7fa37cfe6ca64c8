// How this process was started, as its launcher's environment tells. It needs no MPI.
#pragma once

#include <optional>

#include "base/ids.h"

namespace halognn {

struct Launch {
  enum class By { user, mpirun, srun };

  By by = By::user;
  Count rank = 0;
  std::optional<Count> ranks = 1;  // Some launchers tell it only to MPI.

  // Such a process does not start MPI. It then works under any launcher or none, even under PMIx,
  // where the tasks of one srun can start MPI only once.
  [[nodiscard]] bool is_alone() const { return ranks == 1; }
};

Launch find_launch();

}  // namespace halognn
