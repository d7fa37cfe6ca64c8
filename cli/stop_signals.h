// Signals that ask a run to checkpoint and stop.
#pragma once

#include <stdexcept>

namespace halognn {

// Thrown on every rank once it has. It is no error.
class Stopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// SIGUSR1, which mpirun passes on. Call it before anything slow, since by default it kills.
void catch_stop_signal();
// Ctrl-C and SIGTERM too, once there is work to lose. A second one kills.
void catch_interruptions();

bool stop_requested();

}  // namespace halognn
