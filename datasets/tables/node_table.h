#pragma once

#include "datasets/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Sets the dataset's nodes, in the table's order, and returns their ids.
IdIndex read_node_table(const ImportOptions& options, Dataset& dataset, const Notify& notify);

}  // namespace halognn
