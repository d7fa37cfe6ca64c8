// Whether a trained model means anything on other data.
#pragma once

#include "base/notify.h"
#include "graph/shard.h"
#include "model/model_file.h"

namespace halognn {

void require_fitting_data(const Model& model, const DatasetSummary& dataset,
                          const std::filesystem::path& source, const Notify& notify);

// Gives the shard's edge types the model's numbers, since the data may have only some of them.
void renumber_edge_types(const Model& model, Shard& shard);

}  // namespace halognn
