#include "device/cuda/phase_timer.h"

#include <utility>

namespace halognn::gpu {

void PhaseTimer::mark(std::optional<Phase> phase) {
  if (phase == (phases_.empty() ? std::nullopt : phases_.back())) return;
  if (phases_.size() == events_.size()) events_.emplace_back(Event::Timing::on);
  cudaEvent_t event = events_[phases_.size()].get();
  phases_.push_back(phase);
  context_.call(
      [event, stream = context_.stream().get()](bool is_captured) {
        check(cudaEventRecordWithFlags(
            event, stream, is_captured ? cudaEventRecordExternal : cudaEventRecordDefault));
      },
      event);
}

void PhaseTimer::make_room() {
  constexpr std::size_t most_open = 8192;
  if (phases_.size() >= most_open) collect();
}

double PhaseTimer::seconds_in(Phase phase) {
  collect();
  return seconds_[phase];
}

void PhaseTimer::collect() {
  if (phases_.empty()) return;
  context_.stream().synchronise();
  const std::vector<std::optional<Phase>> phases = std::exchange(phases_, {});
  for (std::size_t at = 0; at + 1 < phases.size(); ++at) {
    if (const std::optional<Phase> phase = phases[at])
      seconds_[*phase] += events_[at + 1].seconds_since(events_[at]);
  }
}

}  // namespace halognn::gpu
