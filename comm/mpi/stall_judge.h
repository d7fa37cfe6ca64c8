// Decides from the ranks' reports whether a job has stalled, and says who is the cause.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

// A slow disk and a hung one look alike, so a rank that still answers gets this many timeouts.
inline constexpr double timeouts_while_answering = 10;

// A rank's sign of life. It travels as its bytes.
struct Beat {
  std::array<char, 128> wait{};  // What it waits for, and at which stage. Empty if it does not.
  bool has_worked = false;       // Since its last beat.
};

class StallJudge {
 public:
  // `names` says who each rank is, as in "rank 2 on node7".
  StallJudge(std::vector<std::string> names, double timeout_seconds);

  void hear(Count rank, const Beat& beat);
  // Lets time pass. Returns the cause if the job has stalled by then.
  std::optional<std::string> after(double seconds);

 private:
  struct Heard {
    std::string wait;
    double at = 0;
  };

  [[nodiscard]] std::string named(const std::vector<Count>& ranks) const;
  [[nodiscard]] std::string waits_apart_from(const std::vector<Count>& culprits) const;

  std::vector<std::string> names_;
  double timeout_seconds_;
  std::vector<Heard> heard_;
  double now_ = 0;
  double worked_at_ = 0;
};

// The cause, if `who` has been silent for so long.
std::string silence_of(const std::string& who, double seconds);

}  // namespace halognn
