// For each kind of node, the steps that compute it and the steps that find its gradients.
#pragma once

#include "program/plan_writer.h"

namespace halognn {

// A setup computes the constant nodes, and any other plan the rest.
void write_forward_pass(PlanWriter& writer);
// Follows the forward pass with the loss, and sets the gradient of every learnt parameter.
void write_backward_pass(PlanWriter& writer);

// The values that go straight into one norm of their layer, and nowhere else.
std::set<Value> only_normalised(const Program& program);

// The arrays in the state of a batch norm.
enum NormArray { batch_means, batch_variances, gradient_means, just_one };

// The operands that the steps of a norm share.
op::Norm norm_operands(StepContext& on, Value self, const node::Normalise& norm, Count width);

}  // namespace halognn
