// A dataset from an edge table, and perhaps a node table and a feature file beside it.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

RawDataset read_tables(const ImportOptions& options, const Notify& notify);

}  // namespace halognn
