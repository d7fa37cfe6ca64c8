// The model with which a run starts: a fresh one, another program's weights, an earlier run's
// model, or that of a checkpoint.
#pragma once

#include "model/files/model_file.h"
#include "train/train.h"

namespace halognn {

struct StartingModel {
  Model model;  // It has no weights if the seed draws them, or a checkpoint has them.
  // Its features, scaling and classes are settled, and the data must meet them.
  bool is_fitted = false;
};

// Sets what the data decides, or refuses data that cannot be trained on. Only a `fresh` model takes
// constant features for none, and weighs edges in every sum; other weights were learnt without.
Architecture fitted_architecture(Architecture architecture, const DatasetSummary& dataset,
                                 const std::filesystem::path& source, bool fresh = true);

// Only the root calls this. Refuses a model, flags or weights that the data cannot honour.
StartingModel starting_model(const TrainOptions& options, const DatasetSummary& dataset,
                             const Notify& notify);

// What a checkpoint of version 1, which does not describe its model, was trained as.
Model model_of_first_checkpoints(const TrainOptions& options, const DatasetSummary& dataset);

}  // namespace halognn
