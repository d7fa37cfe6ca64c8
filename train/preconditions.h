// What a dataset must have for the run that is asked of it.
#pragma once

#include "train/train.h"

namespace halognn {

// Refuses flags that the data cannot honour.
void check_run(const TrainOptions& options, const Architecture& architecture,
               const DatasetSummary& dataset, const Notify& notify);

// Collective. Refuses a graph in which no training node hears any other.
void require_messages(Communicator& ranks, const Shard& shard, const Architecture& architecture,
                      bool is_snapshot);

// Says where the chosen exchange does not apply, or is risky.
void note_exchange_limits(const Architecture& architecture, const ExchangeOptions& exchange,
                          double cut_share, const Notify& notify);

// Collective. Refuses an area under a curve where the validation split has no class to rank.
void require_scorable(Communicator& ranks, const Shard& shard, const Metric& metric);

}  // namespace halognn
