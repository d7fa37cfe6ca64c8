// The shape of a model, and the named parameters that follow from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct Architecture {
  std::string model = "sage";
  Count layers = 2;
  Count hidden = 64;
  Count features = 0;
  Count classes = 0;

  [[nodiscard]] Count inputs_of(Count layer) const { return layer == 0 ? features : hidden; }
  [[nodiscard]] Count outputs_of(Count layer) const {
    return layer == layers - 1 ? classes : hidden;
  }
  bool operator==(const Architecture&) const = default;
};

struct Parameter {
  std::string name;
  std::vector<Count> shape;
  double initial_bound = 0;  // Initial values are uniform within plus or minus this.
  Count offset = 0;          // In the one array that holds all of a model's weights.

  [[nodiscard]] Count size() const;
};

// Layer by layer, under PyTorch Geometric's names.
std::vector<Parameter> parameters_of(const Architecture& architecture);
// What precedes the names that a layer gives its parameters.
std::string layer_prefix(Count layer);
Count weight_count(const Architecture& architecture);

// Depends on the seed and the architecture alone.
std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed);

// Keeps the uses of a run's seed apart.
enum class SeedUse { initial_weights, dropout, wire_rounding };

}  // namespace halognn
