// Gives each of a plan's buffers a slot, which it holds from its first write to its last use.
#pragma once

#include "program/plan.h"

namespace halognn {

// It starts from the slots that the plan already lists, so that plans can share theirs. A copy
// whose source is not needed again takes the source's slot, and is dropped.
void assign_slots(Plan& plan, const std::function<Count(const RowSet&)>& rows);

}  // namespace halognn
