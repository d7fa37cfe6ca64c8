// Lets buffers share memory once their last reader has run.
#pragma once

#include "program/plan.h"

namespace halognn {

// Returns the bytes of each slot. The plans never run at once, so they share the slots. It also
// drops the copies that need not be made.
std::vector<Count> assign_slots(const std::vector<Plan*>& plans, const PlanFacts& facts);

}  // namespace halognn
