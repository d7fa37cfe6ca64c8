#include "model/architecture.h"

#include <fmt/format.h>

#include <functional>
#include <numeric>

#include "base/random.h"
#include "model/layer.h"

namespace halognn {

Count Parameter::size() const {
  return std::accumulate(shape.begin(), shape.end(), Count{1}, std::multiplies());
}

std::string layer_prefix(Count layer) { return fmt::format("convs.{}.", layer); }

std::vector<Parameter> parameters_of(const Architecture& architecture) {
  const LayerType& type = find_layer_type(architecture.model);
  std::vector<Parameter> all;
  Count offset = 0;
  for (Count layer = 0; layer < architecture.layers; ++layer) {
    for (Parameter& parameter :
         type.parameters(architecture.inputs_of(layer), architecture.outputs_of(layer))) {
      parameter.name.insert(0, layer_prefix(layer));
      parameter.offset = std::exchange(offset, offset + parameter.size());
      all.push_back(std::move(parameter));
    }
  }
  return all;
}

Count weight_count(const Architecture& architecture) {
  const Parameter last = parameters_of(architecture).back();
  return last.offset + last.size();
}

std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed) {
  std::vector<float> weights;
  for (const Parameter& parameter : parameters_of(architecture)) {
    Random random(derive_key(seed, SeedUse::initial_weights, parameter.offset));
    for (Count left = parameter.size(); left > 0; --left) {
      const double bound = parameter.initial_bound;
      weights.push_back(static_cast<float>(2 * bound * random.uniform() - bound));
    }
  }
  return weights;
}

}  // namespace halognn
