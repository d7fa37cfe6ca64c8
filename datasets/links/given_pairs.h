// Links that arrays list for each split, with or without their negatives.
#pragma once

#include "datasets/import_options.h"
#include "datasets/input/array_set.h"
#include "datasets/raw_dataset.h"

namespace halognn {

bool has_given_pairs(const ArraySet& arrays);

// Makes them the dataset's pairs, as they are.
void take_given_pairs(ArraySet& arrays, RawDataset& raw);

// Draws the negatives that a held-out split lacks. The graph stays as it is, so this refuses one
// that holds most of the held-out links.
void complete_given_pairs(RawDataset& raw, const ImportOptions& options, const std::string& origin,
                          const Notify& notify);

}  // namespace halognn
