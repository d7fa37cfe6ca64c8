// What a dataset must have for the run that is asked of it.
#pragma once

#include "train/train.h"

namespace halognn {

// Sets what the data decides, or refuses data that cannot be trained on.
Architecture fitted_architecture(Architecture architecture, const DatasetSummary& dataset,
                                 const std::filesystem::path& source, bool learns);

struct CheckedRun {
  Architecture architecture;
  std::vector<float> initial_weights;  // Empty without --init-weights.
};

// Refuses a model, flags or weights that the data cannot honour.
CheckedRun check_run(const TrainOptions& options, const DatasetSummary& dataset,
                     const Notify& notify);

// Says where the chosen exchange does not apply, or is risky.
void note_exchange_limits(const Architecture& architecture, const ExchangeOptions& exchange,
                          double cut_share, const Notify& notify);

// Collective. Refuses an area under a curve where the validation split has no class to rank.
void require_scorable(Communicator& ranks, const Shard& shard, Metric metric);

}  // namespace halognn
