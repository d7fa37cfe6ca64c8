#include "model/local_weights.h"

#include <map>

#include "base/random.h"

namespace halognn {
namespace {

using InputAxis = Parameter::InputAxis;

// The inputs that a rank holds of the matrices that have one for each node, by their first rows.
using HeldInputs = std::map<GlobalId, std::vector<Count>>;

HeldInputs held_inputs(const Architecture& architecture, std::span<const GlobalId> dataset_rows) {
  NodeTypes types = learned_types(architecture);
  std::ranges::sort(types, {}, &NodeType::first_row);
  HeldInputs held;
  for (const NodeType& type : types) held[type.first_row] = {};
  for (const GlobalId row : types.empty() ? std::span<const GlobalId>() : dataset_rows) {
    if (const Count at = type_at(types, row); at >= 0 && types[at].has(row))
      held[types[at].first_row].push_back(row - types[at].first_row);
  }
  return held;
}

std::vector<Parameter> with_local_shapes(std::vector<Parameter> parameters,
                                         const HeldInputs& held) {
  Count offset = 0;
  for (Parameter& parameter : parameters) {
    std::vector<Count>& shape = parameter.shape;
    if (parameter.input_axis == InputAxis::before_last) std::swap(shape.end()[-2], shape.back());
    // A matrix has at least one column, even on a rank without such vertices.
    if (parameter.role == Parameter::Role::per_node)
      shape.back() = std::max<Count>(std::ssize(held.at(parameter.first_row)), 1);
    parameter.offset = std::exchange(offset, offset + parameter.size());
  }
  return parameters;
}

// Calls visit(parameter, place in it, place in the local weights).
template <class Visit>
void for_each_local_weight(const Architecture& architecture, std::span<const GlobalId> dataset_rows,
                           Visit visit) {
  const HeldInputs nodes = held_inputs(architecture, dataset_rows);
  const std::vector<Parameter> whole = parameters_of(architecture);
  const std::vector<Parameter> local = with_local_shapes(whole, nodes);
  for (std::size_t index = 0; index < whole.size(); ++index) {
    const Parameter& parameter = whole[index];
    const Parameter& held = local[index];
    if (parameter.input_axis == InputAxis::none) {
      for (Count at = 0; at < parameter.size(); ++at) visit(parameter, at, held.offset + at);
      continue;
    }
    const std::vector<Count>* own =
        parameter.role == Parameter::Role::per_node ? &nodes.at(parameter.first_row) : nullptr;
    const Count columns = held.shape.back();
    const Count outputs = held.shape.end()[-2];
    const Count inputs = parameter.inputs();
    for (Count row = 0; row < held.size() / columns; ++row) {
      for (Count column = 0; column < (own != nullptr ? std::ssize(*own) : columns); ++column) {
        const Count input = own != nullptr ? (*own)[column] : column;
        const Count at = parameter.input_axis == InputAxis::last
                             ? row * inputs + input
                             : (row / outputs * inputs + input) * outputs + row % outputs;
        visit(parameter, at, held.offset + row * columns + column);
      }
    }
  }
}

std::vector<float> local_zeros(const Architecture& architecture,
                               std::span<const GlobalId> dataset_rows) {
  const Parameter last = local_parameters(architecture, dataset_rows).back();
  return std::vector<float>(last.offset + last.size());
}

// Where each of `some` stands among `all`.
std::vector<Count> places_among(const std::vector<Count>& some, const std::vector<Count>& all) {
  std::vector<std::pair<Count, Count>> sorted;
  sorted.reserve(all.size());
  for (const Count input : all) sorted.emplace_back(input, std::ssize(sorted));
  std::ranges::sort(sorted);
  std::vector<Count> places(some.size());
  std::ranges::transform(some, places.begin(), [&](Count input) {
    return std::ranges::lower_bound(sorted, std::pair(input, Count{0}))->second;
  });
  return places;
}

}  // namespace

std::vector<Parameter> local_parameters(const Architecture& architecture,
                                        std::span<const GlobalId> dataset_rows) {
  return with_local_shapes(parameters_of(architecture), held_inputs(architecture, dataset_rows));
}

std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed,
                                   std::span<const GlobalId> dataset_rows) {
  std::vector<float> local = local_zeros(architecture, dataset_rows);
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
  std::vector<float> local = local_zeros(architecture, dataset_rows);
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

std::vector<float> widened_weights(const Architecture& architecture, std::span<const float> local,
                                   std::span<const GlobalId> dataset_rows,
                                   std::span<const GlobalId> more_rows) {
  const HeldInputs few = held_inputs(architecture, dataset_rows);
  const HeldInputs many = held_inputs(architecture, more_rows);
  std::vector<float> wide;
  for (const Parameter& held : with_local_shapes(parameters_of(architecture), few)) {
    const auto values = local.subspan(held.offset, held.size());
    if (held.role != Parameter::Role::per_node) {
      wide.insert(wide.end(), values.begin(), values.end());
      continue;
    }
    const std::vector<Count>& all = many.at(held.first_row);
    const std::vector<Count> places = places_among(few.at(held.first_row), all);
    for (Count first = 0; first < held.size(); first += held.shape.back()) {
      const Count start = std::ssize(wide);
      wide.resize(start + std::max<Count>(std::ssize(all), 1));
      for (Count at = 0; at < std::ssize(places); ++at)
        wide[start + places[at]] = values[first + at];
    }
  }
  return wide;
}

}  // namespace halognn
