// Between a model's weights, which the root holds whole, and each rank's local ones.
#pragma once

#include "comm/mpi/communicator.h"
#include "model/architecture.h"

namespace halognn {

// Both are collective. `dataset_rows` are those of this rank's vertices.
std::vector<float> scatter_weights(Communicator& ranks, const Architecture& architecture,
                                   const std::vector<GlobalId>& dataset_rows,
                                   std::vector<float> whole);
// Only the root gets the whole weights, and the other ranks get none.
std::vector<float> gather_weights(Communicator& ranks, const Architecture& architecture,
                                  const std::vector<GlobalId>& dataset_rows,
                                  const std::vector<float>& local);

}  // namespace halognn
