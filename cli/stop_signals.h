// Signals ask a run to checkpoint and stop. Any other command tidies up and ends by the signal.
#pragma once

#include <stdexcept>

namespace halognn {

// Thrown on every rank once the run has stopped. It is no error.
class Stopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Call it before any thread starts. From then on SIGUSR1 asks to stop, and never kills.
void take_signals();
// Once there is work to lose, SIGTERM, SIGHUP and a first Ctrl-C also only ask to stop.
void stop_on_interruptions();

bool stop_requested();

}  // namespace halognn
