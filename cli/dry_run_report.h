#pragma once

#include "train/dry_run.h"

namespace halognn {

std::string to_text(const std::vector<RankEstimate>& ranks);
std::string to_json_text(const std::vector<RankEstimate>& ranks);

}  // namespace halognn
