// Scores a saved model, unchanged, on a labelled dataset.
#pragma once

#include "predict/applied_model.h"
#include "tasks/score_sheet.h"

namespace halognn {

// The scores that result if every node with at least this probability is called positive.
struct ThresholdChoice {
  std::string aim;
  double threshold = 0;
  ClassScores scores;
};

struct ModelScores {
  // Its splits are "train", "valid" and "test", or "all" for a dataset without any. Training links
  // have no negatives to be ranked against.
  ScoreSheet sheet;
  // Only two classes have thresholds. They are chosen on the validation split, or else on "all".
  std::vector<ThresholdChoice> thresholds;
};

// Collective. Only the root gets the thresholds.
ModelScores evaluate_model(Communicator& ranks, const ApplyOptions& options, const Notify& notify);

}  // namespace halognn
