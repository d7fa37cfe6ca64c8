#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"
#include "model/files/model_file.h"

namespace halognn {

// Collective. Measures the model's fills and its kinds of scaling over the whole graph, and applies
// them to this rank's shard.
void fit_inputs(Communicator& ranks, Shard& shard, Model& model);

// Collective. Where the shards hold only a part of the data, this narrows a fresh model and them to
// the categories that occur there. It could learn nothing of the others.
void forget_absent_categories(Communicator& ranks, Shard& shard, Model& model);

}  // namespace halognn
