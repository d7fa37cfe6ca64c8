// Reads a user's graph in any supported form.
#pragma once

#include <filesystem>

#include "base/notify.h"
#include "graph/dataset.h"

namespace halognn {

// Edges stay as given unless `make_undirected`, which adds reverses and merges repeats.
Dataset import_dataset(const std::filesystem::path& source, bool make_undirected,
                       const Notify& notify);

}  // namespace halognn
