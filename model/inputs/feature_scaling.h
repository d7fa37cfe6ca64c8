// How features are scaled before the first layer. A model keeps it, so that prediction repeats it.
// The statistics cover all the nodes that training sees, whatever their split.
#pragma once

#include <array>
#include <vector>

#include "graph/node_data.h"

namespace halognn {

enum class Normalise { none, row, standard, automatic, quantile };

inline constexpr std::array normalise_names{"none", "row", "standard", "auto", "quantile"};

constexpr const char* name_of(Normalise kind) { return normalise_names[static_cast<int>(kind)]; }

// A function that runs straight between these points, and is level beyond them. Without any, it
// changes nothing.
struct Knots {
  std::vector<float> values;  // In ascending order.
  std::vector<float> scores;

  [[nodiscard]] float score_of(float value) const;
  bool operator==(const Knots&) const = default;
};

struct FeatureScaling {
  Normalise kind = Normalise::none;
  // Of each column, unless none is scaled. One that is left alone has 0 and 1, and a constant one
  // a deviation of 1.
  std::vector<float> means;
  std::vector<float> deviations;
  std::vector<Knots> knots;  // With `quantile`, each column has these instead.

  bool operator==(const FeatureScaling&) const = default;
};

// Gives each unknown value, which is NaN, its column's fill. Without fills it refuses one.
void fill_unknown(Features& features, const std::vector<float>& fills);

// `row` divides each row by the sum of its magnitudes. `standard` makes sparse features dense,
// and `automatic` and `quantile` fill only the columns in which they move zero.
void normalise(Features& features, const FeatureScaling& scaling);

}  // namespace halognn
