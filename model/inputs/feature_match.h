// Finds a model's features among a dataset's, by name.
#pragma once

#include "graph/dataset.h"

namespace halognn {

struct FeatureMatch {
  static constexpr Count zeros = -1;

  // The dataset's feature for each of the model's, or `zeros`. Empty if they are the same.
  std::vector<Count> columns;
  std::vector<std::string> unseen;  // The dataset's categories that the model lacks.
};

// `width` features go by the `wanted` names. A category or a flag that the data lacks is zeros, and
// any other absent name is refused. `flag` is that which lists such columns on import.
FeatureMatch match_features(const std::vector<std::string>& wanted, Count width,
                            const FeatureNames& given, Count given_width, const std::string& source,
                            const char* flag);

// Gives the features the model's columns.
void rearrange(Features& features, const FeatureMatch& match);

}  // namespace halognn
