// The steps that compute derived weights, and that take their gradients back to the parameters.
#pragma once

#include "program/plan_writer.h"

namespace halognn {

// `index` is a place in Program::derived.
void write_derived_weights(PlanWriter& out, Count index);
// For all the derived weights of the writer's current layer.
void write_derived_gradients(PlanWriter& out);

}  // namespace halognn
