// Owners that another tool has chosen.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/notify.h"
#include "datasets/input/input_file.h"
#include "graph/dataset_file.h"

namespace halognn {

struct OwnersRequest {
  InputFile file;
  std::optional<Count> parts;  // Without it, the file says how many there are.
  Count most_parts = 0;
  std::filesystem::path scratch_parent;
};

// A part from 0 for each of the dataset's rows. The file is a table of ids and parts, or has the
// parts alone in the dataset's order: as a .npy array, or one a line, as METIS writes them.
std::vector<PartId> read_owners(OwnersRequest request, const DatasetFile& dataset,
                                const Notify& notify);

}  // namespace halognn
