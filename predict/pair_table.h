// Reads the pairs that a user wants scored. The nodes' ids are spread over the ranks by their
// hashes, so that no rank holds them all.
#pragma once

#include "base/notify.h"
#include "comm/mpi/communicator.h"
#include "datasets/import_options.h"
#include "graph/shard.h"
#include "model/files/model_file.h"

namespace halognn {

struct AskedPairs {
  Pairs own;
  Count total = 0;
};

// Collective, and only the root's options count. They name the table as one of edges. Its columns
// may also have the names that they had in the model's data. `source` is how messages name the
// graph.
AskedPairs read_pair_table(Communicator& ranks, const ImportOptions& options, const Model& model,
                           const Shard& shard, const std::string& source, const Notify& notify);

}  // namespace halognn
