// How features are scaled before the first layer. A model keeps it, so that prediction repeats it.
#pragma once

#include <array>
#include <vector>

#include "graph/node_data.h"

namespace halognn {

enum class Normalise { none, row, standard, automatic };

inline constexpr std::array normalise_names{"none", "row", "standard", "auto"};

constexpr const char* name_of(Normalise kind) { return normalise_names[static_cast<int>(kind)]; }

struct FeatureScaling {
  Normalise kind = Normalise::none;
  // Of each column, unless none is scaled. One that is left alone has 0 and 1, and a constant one
  // a deviation of 1.
  std::vector<float> means;
  std::vector<float> deviations;

  bool operator==(const FeatureScaling&) const = default;
};

// Gives each unknown value, which is NaN, its column's fill. Without fills it refuses one.
void fill_unknown(Features& features, const std::vector<float>& fills);

// `row` divides each row by the sum of its magnitudes. `standard` makes sparse features dense,
// and `automatic` fills only the columns that it centres.
void normalise(Features& features, const FeatureScaling& scaling);

}  // namespace halognn
