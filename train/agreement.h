// mpirun can start ranks with different flags. Those that shape the messages or the model must
// agree.
#pragma once

#include "train/train.h"

namespace halognn {

// Collective. Names the first flag that differs from the root's.
void require_agreement(Communicator& ranks, const TrainOptions& options);

}  // namespace halognn
