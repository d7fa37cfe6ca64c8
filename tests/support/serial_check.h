// Checks a model across ranks: its loss against the serial model's, and its gradient against that
// model's finite differences.
#pragma once

#include "tests/support/serial_model.h"
#include "train/run.h"

namespace halognn {

inline constexpr Regularisation seeded{.seed = 4};

// With three types of edge, weights, and `edge_features` columns. No `features` gives learned rows.
WholeDataset rich_dataset(const Graph& graph, Count features, Count edge_features = 2,
                          bool sparse = false);

using SerialLoss = std::function<double(const std::vector<double>& weights)>;

// Both check the second epoch, which follows an evaluation and finds NaN in every slot.
void expect_second_epoch(const WholeDataset& dataset, const Architecture& architecture,
                         const RunSettings& settings, const std::string& method,
                         const SerialLoss& serial);
void expect_like_serial_model(const WholeDataset& dataset, const std::vector<LayerSpec>& layers,
                              const Regularisation& regularisation = seeded,
                              const std::string& method = "random",
                              const std::vector<DrawnFormula>& formulas = {},
                              const Additions& additions = {});

}  // namespace halognn
