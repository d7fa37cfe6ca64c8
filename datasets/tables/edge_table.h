#pragma once

#include "datasets/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Sets the edges and their types' names. With a `node_file`, `ids` holds the only nodes. Without
// one, each new id joins them.
void read_edge_table(const ImportOptions& options, const std::string& node_file, IdIndex& ids,
                     RawDataset& raw, const Notify& notify);

}  // namespace halognn
