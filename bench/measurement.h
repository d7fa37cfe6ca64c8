// A timed piece of work, and the least that the machine could take for it.
// That floor is the longer of its flops at the peak rate and its bytes at the peak bandwidth. Flops
// on zeros do not count, and of a packed operand only the masks do. No kernel can reach the floor
// of an aggregation, which takes every repeated read of a row to be free.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/stopwatch.h"

namespace halognn {

struct MachinePeaks {
  std::string instruction_set;
  double flops = 0;
  double bytes_a_second = 0;
};

struct Measurement {
  std::string name;
  double seconds = 0;
  double flops = 0;  // An addition counts as a multiply-add, whose place it takes.
  double bytes = 0;  // With each operand passing through memory once.

  [[nodiscard]] double floor_seconds(const MachinePeaks& peaks) const {
    return std::max(flops / peaks.flops, bytes / peaks.bytes_a_second);
  }
};

// After one run that warms up.
inline double median_seconds(int repeats, const std::function<void()>& work) {
  work();
  std::vector<double> seconds;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Stopwatch clock;
    work();
    seconds.push_back(clock.seconds());
  }
  return median_of(std::move(seconds));
}

}  // namespace halognn
