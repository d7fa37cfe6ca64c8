// Whether a trained model means anything on other data.
#pragma once

#include "base/notify.h"
#include "graph/shard.h"
#include "model/model_file.h"

namespace halognn {

void require_fitting_data(const Model& model, const DatasetSummary& dataset,
                          const std::filesystem::path& source, const Notify& notify);

// The weights of a file, for a model of this architecture and scaling on this data. If the file
// describes another model whose tensors happen to fit, that is noted, or refused if they cannot
// serve.
std::vector<float> adopt_weights(const std::filesystem::path& path,
                                 const Architecture& architecture, Normalise normalise,
                                 const DatasetSummary& dataset, const Notify& notify);

// Gives the shard's features and edge types the model's order, and fills and scales the features.
void prepare_inputs(const Model& model, Shard& shard);

}  // namespace halognn
