#include "program/slots.h"

#include <map>

#include "device/buffer_bytes.h"

namespace halognn {
namespace {

// Buffers of one shape, each of which overwrites the one before. Steps count through all the plans.
struct Lifetime {
  Count first;
  Count last;
  Count bytes;
  std::vector<PlannedBuffer*> buffers;
};

Count bytes_for(const PlannedBuffer& buffer, Precision precision) {
  const SlabMatrix shape{nullptr, buffer.row_count, buffer.width};
  if (!buffer.density) return matrix_bytes(shape.rows, shape.columns, precision);
  const Count masks = shape.rows * shape.slab_count() * Count{sizeof(std::uint64_t)};
  return masks + static_cast<Count>(*buffer.density * static_cast<double>(shape.bytes()));
}

std::vector<Count> last_uses(const Plan& plan) {
  std::vector<Count> last(plan.buffers.size());
  for (Count at = 0; at < std::ssize(plan.steps); ++at) {
    for (const BufferId buffer : plan.steps[at].reads) last[buffer.index] = at;
    for (const BufferId buffer : plan.steps[at].writes) last[buffer.index] = at;
  }
  for (const auto& [value, buffer] : plan.results) last[buffer.index] = std::ssize(plan.steps);
  return last;
}

void add_lifetimes(Plan& plan, Count start, const PlanFacts& facts, std::vector<Lifetime>& all) {
  const std::vector<Count> last = last_uses(plan);
  std::map<Count, std::size_t> lifetime_of;
  for (Count at = 0; at < std::ssize(plan.steps); ++at) {
    Step& step = plan.steps[at];
    for (const BufferId id : step.writes) {
      PlannedBuffer& buffer = plan.buffers[id.index];
      if (buffer.kept || lifetime_of.contains(id.index)) continue;
      buffer.row_count = facts.rows(buffer.rows);
      const Count old = step.reusable.index;
      const bool overwrites = id == step.writes[0] && lifetime_of.contains(old) &&
                              last[old] == at && plan.buffers[old].density == buffer.density;
      if (!overwrites) {
        all.push_back({start + at, 0, bytes_for(buffer, facts.precision)});
        step.starts.push_back(id);
      }
      Lifetime& lifetime =
          all[lifetime_of[id.index] = overwrites ? lifetime_of[old] : all.size() - 1];
      lifetime.last = start + last[id.index];
      lifetime.buffers.push_back(&buffer);
    }
  }
  // What a plan leaves may be kept, and must then hold no more memory than its own.
  for (const auto& [value, buffer] : plan.results) {
    if (lifetime_of.contains(buffer.index)) all[lifetime_of[buffer.index]].first = start;
  }
}

}  // namespace

std::vector<Count> assign_slots(const std::vector<Plan*>& plans, const PlanFacts& facts) {
  std::vector<Lifetime> lifetimes;
  Count start = 0;
  for (Plan* plan : plans) {
    add_lifetimes(*plan, start, facts, lifetimes);
    start += std::ssize(plan->steps) + 1;
  }
  // The largest go first, each to the smallest slot that is free for its whole life.
  std::ranges::stable_sort(lifetimes, std::greater(), &Lifetime::bytes);
  std::vector<Count> sizes;
  std::vector<std::map<Count, Count>> busy;  // Each slot's first steps, by their last.
  for (const auto& [first, last, bytes, buffers] : lifetimes) {
    Count slot = std::ssize(sizes) - 1;
    for (; slot >= 0; --slot) {
      const auto next = busy[slot].lower_bound(first);
      if (next == busy[slot].end() || next->second > last) break;
    }
    if (slot < 0) {
      slot = std::ssize(sizes);
      sizes.push_back(bytes);
      busy.emplace_back();
    }
    busy[slot][last] = first;
    for (PlannedBuffer* buffer : buffers) buffer->slot = slot;
  }
  for (Plan* plan : plans)
    std::erase_if(plan->steps,
                  [](const Step& step) { return step.is_copy && step.starts.empty(); });
  return sizes;
}

}  // namespace halognn
