// What a dry run prints. The plan is that of the first rank.
#pragma once

#include "train/dry_run.h"

namespace halognn {

std::string to_text(const std::vector<RankEstimate>& ranks, bool with_plan);
std::string to_json_text(const std::vector<RankEstimate>& ranks, bool with_plan);

}  // namespace halognn
