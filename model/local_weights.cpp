#include "model/local_weights.h"

#include "base/random.h"

namespace halognn {
namespace {

using InputAxis = Parameter::InputAxis;

// Calls visit(parameter, place in it, place in the local weights).
template <class Visit>
void for_each_local_weight(const Architecture& architecture, std::span<const GlobalId> dataset_rows,
                           Visit visit) {
  const std::vector<Parameter> whole = parameters_of(architecture);
  const std::vector<Parameter> local = local_parameters(architecture, std::ssize(dataset_rows));
  for (std::size_t index = 0; index < whole.size(); ++index) {
    const Parameter& parameter = whole[index];
    const Parameter& held = local[index];
    if (parameter.input_axis == InputAxis::none) {
      for (Count at = 0; at < parameter.size(); ++at) visit(parameter, at, held.offset + at);
      continue;
    }
    const bool per_node = parameter.role == Parameter::Role::per_node;
    const Count columns = held.shape.back();
    const Count outputs = held.shape.end()[-2];
    const Count inputs = per_node ? architecture.features : columns;
    for (Count row = 0; row < held.size() / columns; ++row) {
      for (Count column = 0; column < (per_node ? std::ssize(dataset_rows) : columns); ++column) {
        const Count input = per_node ? dataset_rows[column] : column;
        const Count at = parameter.input_axis == InputAxis::last
                             ? row * inputs + input
                             : (row / outputs * inputs + input) * outputs + row % outputs;
        visit(parameter, at, held.offset + row * columns + column);
      }
    }
  }
}

std::vector<float> local_zeros(const Architecture& architecture, Count vertices) {
  const Parameter last = local_parameters(architecture, vertices).back();
  return std::vector<float>(last.offset + last.size());
}

}  // namespace

Count local_features(const Architecture& architecture, Count vertices) {
  // A matrix has at least one column, even on a rank without vertices.
  return architecture.learned_rows ? std::max<Count>(vertices, 1) : architecture.features;
}

std::vector<Parameter> local_parameters(const Architecture& architecture, Count vertices) {
  std::vector<Parameter> parameters = parameters_of(architecture);
  Count offset = 0;
  for (Parameter& parameter : parameters) {
    std::vector<Count>& shape = parameter.shape;
    if (parameter.input_axis == InputAxis::before_last) std::swap(shape.end()[-2], shape.back());
    if (parameter.role == Parameter::Role::per_node)
      shape.back() = local_features(architecture, vertices);
    parameter.offset = std::exchange(offset, offset + parameter.size());
  }
  return parameters;
}

std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed,
                                   std::span<const GlobalId> dataset_rows) {
  std::vector<float> local = local_zeros(architecture, std::ssize(dataset_rows));
  for_each_local_weight(
      architecture, dataset_rows, [&](const Parameter& parameter, Count at, Count held) {
        Random random(derive_key(seed, SeedUse::initial_weights, parameter.offset));
        random.skip(at);
        const double bound = parameter.initial_bound;
        local[held] =
            static_cast<float>(2 * bound * random.uniform() - bound + parameter.initial_centre);
      });
  return local;
}

std::vector<float> local_weights(const Architecture& architecture, std::span<const float> whole,
                                 std::span<const GlobalId> dataset_rows) {
  std::vector<float> local = local_zeros(architecture, std::ssize(dataset_rows));
  for_each_local_weight(architecture, dataset_rows,
                        [&](const Parameter& parameter, Count at, Count held) {
                          local[held] = whole[parameter.offset + at];
                        });
  return local;
}

void place_local_weights(const Architecture& architecture, std::span<const float> local,
                         std::span<const GlobalId> dataset_rows, std::span<float> whole) {
  for_each_local_weight(architecture, dataset_rows,
                        [&](const Parameter& parameter, Count at, Count held) {
                          whole[parameter.offset + at] = local[held];
                        });
}

}  // namespace halognn
