// The end of a run, as a person reads it.
#pragma once

#include <string>

#include "train/records.h"

namespace halognn {

std::string to_text(const RunSummary& summary);

}  // namespace halognn
