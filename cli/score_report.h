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

// Empty unless the model gives every scored node the same answer.
std::string one_class_warning(const RunSummary& summary);

}  // namespace halognn
