// A named tensor of a model, and how its values start.
#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct Parameter {
  // Which of its last two axes runs over the inputs of its product.
  enum class InputAxis { none, last, before_last };
  // A model's weights hold them in this order. A `per_node` matrix multiplies learned rows, so a
  // rank holds only its own nodes' part. The last two kinds are not learnt by gradient.
  enum class Role { per_node, shared, state, counter };

  std::string name;
  std::vector<Count> shape;
  double initial_bound = 0;  // Initial values are uniform within this distance of the centre.
  InputAxis input_axis = InputAxis::none;
  double initial_centre = 0;
  Role role = Role::shared;
  Count layer = 0;
  Count offset = 0;        // Its place in the one array that holds all of a model's weights.
  GlobalId first_row = 0;  // In the dataset, of the nodes that a `per_node` matrix covers.

  [[nodiscard]] Count size() const {
    return std::accumulate(shape.begin(), shape.end(), Count{1}, std::multiplies());
  }
  // The length of its input axis.
  [[nodiscard]] Count inputs() const {
    return shape.end()[input_axis == InputAxis::last ? -1 : -2];
  }
  [[nodiscard]] bool is_learnt() const { return role < Role::state; }
};

inline double glorot_bound(Count rows, Count columns) {
  return std::sqrt(ratio(6, rows + columns));
}
// The bound that torch.nn.Linear uses.
inline double fan_in_bound(Count inputs) { return std::sqrt(ratio(1, inputs)); }
// For rows that are a node's input themselves, and pass through no matrix first.
inline constexpr double learned_row_bound = 0.1;

// Keeps the uses of a run's seed apart. Their numbers key the draws, so a new one goes last.
enum class SeedUse {
  initial_weights,
  dropout,
  wire_rounding,
  attention_dropout,
  negatives,
  hidden_links,
  shown_labels
};

}  // namespace halognn
