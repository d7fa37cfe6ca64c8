// Notices features whose values lie far from those that a model learnt from.
#pragma once

#include "base/notify.h"
#include "comm/mpi/communicator.h"
#include "graph/shard.h"
#include "model/files/model_file.h"

namespace halognn {

// Collective. The shard's features must already be scaled as the model scales them.
void warn_of_drift(Communicator& ranks, const Model& model, const Shard& shard,
                   const Notify& notify);

}  // namespace halognn
