#include "program/slots.h"

#include <map>

namespace halognn {
namespace {

std::vector<const Step*> last_uses(const Plan& plan) {
  std::vector<const Step*> last(plan.buffers.size());
  for (const Step& step : plan.steps) {
    for (const BufferId buffer : step.reads) last[buffer.index] = &step;
    for (const BufferId buffer : step.writes) last[buffer.index] = &step;
  }
  for (const auto& [value, buffer] : plan.results) last[buffer.index] = nullptr;
  return last;
}

}  // namespace

void assign_slots(Plan& plan, const std::function<Count(const RowSet&)>& rows) {
  std::vector<const Step*> last = last_uses(plan);
  // The slot that was freed last is taken first, since it may still be in a cache.
  std::map<Slot, std::vector<Count>> free;
  for (Count slot = std::ssize(plan.slots) - 1; slot >= 0; --slot)
    free[plan.slots[slot]].push_back(slot);
  const auto release = [&](BufferId id, const Step& step) {
    const Count slot = plan.buffers[id.index].slot;
    if (last[id.index] != &step || slot < 0) return;
    free[plan.slots[slot]].push_back(slot);
    last[id.index] = nullptr;
  };

  for (const Step& step : plan.steps) {
    if (step.reusable) release(step.reusable, step);
    for (const BufferId id : step.writes) {
      PlannedBuffer& buffer = plan.buffers[id.index];
      if (buffer.kept || buffer.slot >= 0) continue;
      const Slot shape{rows(buffer.rows), buffer.width};
      std::vector<Count>& unused = free[shape];
      if (unused.empty()) {
        unused.push_back(std::ssize(plan.slots));
        plan.slots.push_back(shape);
      }
      buffer.slot = unused.back();
      unused.pop_back();
    }
    for (const BufferId id : step.reads) release(id, step);
    for (const BufferId id : step.writes) release(id, step);
  }
  std::erase_if(plan.steps, [&](const Step& step) {
    return step.is_copy &&
           plan.buffers[step.writes[0].index].slot == plan.buffers[step.reusable.index].slot;
  });
}

}  // namespace halognn
