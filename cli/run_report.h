// The end of a run, as a person reads it.
#pragma once

#include <string>

#include "train/records.h"

namespace halognn {

std::string to_text(const RunSummary& summary);
// Its last line, with the scores.
std::string saved_epoch_line(const RunSummary& summary);
// The mean and the deviation of each split's scores. It is empty if there are none.
std::string spread_line(const std::vector<Scores>& runs, const Metric& metric);

}  // namespace halognn
