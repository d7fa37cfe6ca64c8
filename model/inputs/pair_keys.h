// Recognises the pairs that a model learnt from in another dataset. They are too many to keep, so a
// model keeps a sample: those whose hashes are the lowest.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"
#include "model/files/model_file.h"

namespace halognn {

// Both are collective, and only the root's model has keys.

void record_pairs(Communicator& ranks, const Shard& shard, Model& model);

// Refuses a drawn split that holds out more than a few of them, as another seed would.
void require_unseen_pairs(Communicator& ranks, const Model& model, const Shard& shard);

}  // namespace halognn
