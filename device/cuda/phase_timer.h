// Times the phases on the GPU's clock, without making the host wait for them.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "base/cuda/context.h"
#include "device/ops.h"

namespace halognn::gpu {

class PhaseTimer {
 public:
  explicit PhaseTimer(Context& context) : context_(context) {}

  // The work that is queued from now on belongs to this phase, or after leave() to none.
  void enter(Phase phase) { mark(phase); }
  void leave() { mark({}); }

  // These two must not be called within a batch. The second waits for all that was timed.
  void make_room();
  double seconds_in(Phase phase);

 private:
  void mark(std::optional<Phase> phase);
  void collect();

  Context& context_;
  std::vector<Event> events_;  // Reused, since they are slow to make and graphs refer to them.
  std::vector<std::optional<Phase>> phases_;  // What starts at each event.
  std::unordered_map<Phase, double> seconds_;
};

}  // namespace halognn::gpu
