// Owners that another tool has chosen.
#pragma once

#include <filesystem>
#include <vector>

#include "base/ids.h"
#include "base/notify.h"

namespace halognn {

// A part from 0 for each of the dataset's rows: a .npy array, or text with one a line, as METIS
// writes. `parts` bounds them.
std::vector<PartId> read_owners(const std::filesystem::path& path, Count nodes, Count parts,
                                const Notify& notify);

}  // namespace halognn
