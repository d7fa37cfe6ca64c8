// Gives a rank its GPU.
#pragma once

#include <string>

#include "base/ids.h"
#include "base/precision.h"

namespace halognn::gpu {

// Ranks take the visible GPUs in turn, and share them if there are too few. Returns its name.
std::string select_gpu(Count turn, Precision precision);

}  // namespace halognn::gpu
