// A dataset from the tables of several types of node.
#pragma once

#include "datasets/raw_dataset.h"
#include "datasets/types/declarations.h"

namespace halognn {

// `options` are those of the whole import.
RawDataset read_declared_tables(const Declarations& declared, const ImportOptions& options,
                                const Notify& notify);

}  // namespace halognn
