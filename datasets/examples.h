// Settles what a model is to learn from: which nodes, edges or pairs, and in which splits.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// How messages name the files.
std::string origin_of_nodes(const ImportOptions& options);
std::string origin_of_edges(const ImportOptions& options);

// Refuses flags that ask for two tasks, before any file is read.
void require_one_task(const ImportOptions& options);

// Comes before the edges get reverses. Held-out links leave them.
void settle_examples(RawDataset& raw, const ImportOptions& options, const Notify& notify);

}  // namespace halognn
