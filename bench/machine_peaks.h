// What the threads of this process can do at best.
#pragma once

#include "bench/measurement.h"

namespace halognn {

MachinePeaks measure_peaks();
// The one that the kernels use on this CPU.
std::string instruction_set();

}  // namespace halognn
