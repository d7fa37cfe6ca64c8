// Every layer's forward pass as its paper writes it: whole graph, an edge at a time, in double
// precision. It shares only the dropout bits and the parameters' names with the product.
#pragma once

#include "tests/support/graphs.h"
#include "tests/support/random_formula.h"
#include "train/placed_model.h"

namespace halognn {

// The mean cross-entropy of a training pass. `weights` are whole, as in a model file. A model of
// formulas has one of the `formulas` for each layer.
double serial_loss(const WholeDataset& dataset, const Architecture& architecture,
                   const Regularisation& regularisation, const std::vector<double>& weights,
                   Count epoch, const std::vector<DrawnFormula>& formulas);

}  // namespace halognn
