// Reads a user's graph in any supported form.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// The two halves of import_dataset.
RawDataset read_raw_dataset(const ImportOptions& options, const Notify& notify);
Dataset finish_dataset(RawDataset raw, const ImportOptions& options, const Notify& notify);

inline Dataset import_dataset(const ImportOptions& options, const Notify& notify) {
  return finish_dataset(read_raw_dataset(options, notify), options, notify);
}

}  // namespace halognn
