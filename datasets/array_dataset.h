// A dataset from a folder of .npy files or an .npz file. docs/importing.md names the arrays.
#pragma once

#include <filesystem>

#include "base/notify.h"
#include "graph/dataset.h"

namespace halognn {

Dataset read_array_dataset(const std::filesystem::path& source, const Notify& notify);

}  // namespace halognn
