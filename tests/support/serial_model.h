// Every layer's forward pass as its paper writes it: whole graph, an edge at a time, in double
// precision. It shares only the dropout bits and the parameters' names with the product.
#pragma once

#include "model/network.h"
#include "tests/support/graphs.h"

namespace halognn {

// The mean cross-entropy of a training pass. `weights` are whole, as in a model file.
double serial_loss(const WholeDataset& dataset, const Architecture& architecture,
                   const Regularisation& regularisation, const std::vector<double>& weights,
                   Count epoch);

}  // namespace halognn
