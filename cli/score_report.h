// The part of a run's report that says how good its model is.
#pragma once

#include <string>

#include "predict/evaluate.h"
#include "train/records.h"

namespace halognn {

// Every metric, and each class's precision and recall. Empty if the run was never evaluated.
std::string score_tables(const RunSummary& summary);

std::string to_text(const ModelScores& scores);
std::string to_json_text(const ModelScores& scores);

// The gravest sign that the model is of no use, or else nothing.
std::string warning_on(const RunSummary& summary);

}  // namespace halognn
