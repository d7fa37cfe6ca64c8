// The steps of the nodes that have a row for each pair, and of hiding links.
#pragma once

#include "program/plan_writer.h"

namespace halognn {

// Starts a pass of a run that hides links. Only a training pass hides any.
void write_hiding(PlanWriter& out);

// Each returns the buffer of the value.
BufferId write_pair_node(PlanWriter& out, Value self, const node::PairEnd& end);
BufferId write_pair_node(PlanWriter& out, Value self, const node::PairFeatures& features);
BufferId write_pair_node(PlanWriter& out, Value self, const node::LinkScores& scores);

// Each adds to the gradient of the node's input.
void write_end_gradient(PlanWriter& out, Value self, const node::PairEnd& end, BufferId given,
                        Total& total);
void write_scores_gradient(PlanWriter& out, Value self, const node::LinkScores& scores,
                           Total& total);

}  // namespace halognn
