// What a dataset must have for the run that is asked of it.
#pragma once

#include "train/train.h"

namespace halognn {

// Sets the features and classes, or refuses data that cannot be trained on.
Architecture fitted_architecture(Architecture architecture, const DatasetSummary& dataset,
                                 const std::filesystem::path& source, bool learns = true);

// Refuses flags that the data cannot honour, and warns of data that the model does not use.
void check_options(const TrainOptions& options, const DatasetSummary& dataset,
                   const Notify& notify);

// Collective. Refuses an area under a curve where the validation split has no class to rank.
void require_scorable(Communicator& ranks, const Shard& shard, Metric metric);

}  // namespace halognn
