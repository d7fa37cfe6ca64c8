// A graph without features from a text file of "source destination" lines, as SNAP publishes.
#pragma once

#include <filesystem>

#include "base/notify.h"
#include "graph/dataset.h"

namespace halognn {

// The nodes are the ids that occur, in ascending order.
Dataset read_edge_list(const std::filesystem::path& path, const Notify& notify);

}  // namespace halognn
