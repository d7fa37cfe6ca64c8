// Gives a rank its GPU.
#pragma once

#include <string>

#include "base/ids.h"
#include "base/precision.h"

namespace halognn::gpu {

// Ranks take the visible GPUs in turn, and share them if there are too few. Returns its name.
// A process may see only the first of its MIG slices, so each rank needs its own MIG UUID in
// CUDA_VISIBLE_DEVICES.
std::string select_gpu(Count turn, Precision precision);

}  // namespace halognn::gpu
