// Training progress: a bar on a terminal, and plain lines in a log.
#pragma once

#include "base/stopwatch.h"
#include "cli/console.h"
#include "train/records.h"

namespace halognn {

inline constexpr double redraw_seconds = 0.1;
inline constexpr double longest_silence_seconds = 10;  // Of a log.

// An epoch's line of the log, after the keys that say which run it is of.
void report_epoch(Console& console, nlohmann::ordered_json run, const EpochRecord& record);

class Progress {
 public:
  Progress(Console& console, Count epochs) : console_(console), epochs_(epochs) {}

  void show(const EpochRecord& record, const Metric& metric);

 private:
  Console& console_;
  Count epochs_;
  Count first_epoch_ = 0;  // Of this job.
  std::optional<double> latest_valid_;
  Stopwatch since_first_;
  Stopwatch since_shown_;
};

}  // namespace halognn
