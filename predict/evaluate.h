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
  // Its splits are "train", "valid" and "test". Training links are left out, since they have no
  // negatives to be ranked against. A dataset without splits has "all", and also "unseen" if the
  // model remembers its training nodes.
  ScoreSheet sheet;
  std::vector<ThresholdChoice> thresholds;  // Only two classes have any.
  std::string thresholds_split;             // The examples on which they were chosen, in words.
};

// Collective. Only the root gets the thresholds.
ModelScores evaluate_model(Communicator& ranks, const ApplyOptions& options, const Notify& notify);

}  // namespace halognn
