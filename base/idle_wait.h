// Waits for something that may take long, and leaves the core to others meanwhile.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/stopwatch.h"

namespace halognn {

// It is late by at most a fiftieth of the wait, or two milliseconds.
template <class Ready>
void idle_until(Ready ready) {
  constexpr double spin_seconds = 0.0005;
  for (const Stopwatch waited; !ready();) {
    if (waited.seconds() < spin_seconds) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::min(waited.seconds() / 50, 0.002)));
    }
  }
}

}  // namespace halognn
