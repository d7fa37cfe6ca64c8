#include "model/weight_file.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"

namespace halognn {
namespace {

using Tensors = std::map<std::string, Tensor>;

std::string with_replaced(std::string name, std::string_view from, std::string_view to) {
  const std::size_t at = name.find(from);
  return at == std::string::npos ? name : name.replace(at, from.size(), to);
}

// Takes the tensor under the parameter's name, or under another that programs give it.
Tensors::node_type take_tensor(Tensors& tensors, const std::string& name) {
  if (tensors.contains(name)) return tensors.extract(name);
  for (const std::string& other :
       {with_replaced(name, "nn.lins.0.", "nn.0."), with_replaced(name, "nn.lins.1.", "nn.2."),
        with_replaced(with_replaced(name, "norms.", "bns."), ".module.", ".")}) {
    if (tensors.contains(other)) return tensors.extract(other);
  }
  // Before PyG 2.5, GAT saved its matrix twice.
  const auto source = tensors.find(with_replaced(name, ".lin.", ".lin_src."));
  const auto destination = tensors.find(with_replaced(name, ".lin.", ".lin_dst."));
  if (source == tensors.end() || destination == tensors.end() ||
      source->second.values != destination->second.values)
    return {};
  tensors.erase(destination);
  return tensors.extract(source);
}

std::string summary_of(const Architecture& architecture) {
  std::vector<std::string> layers;
  layers.reserve(architecture.layers.size());
  for (const LayerSpec& spec : architecture.layers)
    layers.push_back(fmt::format("{} {}", spec.type, spec.width));
  return fmt::format("{} {} and the layers {}", architecture.features,
                     architecture.learned_rows ? "nodes" : "features", fmt::join(layers, ", "));
}

}  // namespace

Tensors tensors_of(const Architecture& architecture, const std::vector<float>& weights) {
  Tensors tensors;
  for (const Parameter& parameter : parameters_of(architecture)) {
    const auto start = weights.begin() + parameter.offset;
    tensors[parameter.name] = {parameter.shape,
                               {start, start + parameter.size()},
                               parameter.role == Parameter::Role::counter};
  }
  return tensors;
}

std::vector<float> weights_in(Tensors tensors, const Architecture& architecture,
                              const std::filesystem::path& path) {
  std::vector<float> weights;
  std::vector<std::string> faults;
  for (const Parameter& parameter : parameters_of(architecture)) {
    const auto found = take_tensor(tensors, parameter.name);
    const bool counter = parameter.role == Parameter::Role::counter;
    if (!found) {
      weights.push_back(0);
      if (!counter)
        faults.push_back(fmt::format("{} {} is missing", parameter.name, parameter.shape));
      continue;
    }
    const auto& [shape, values, whole] = found.mapped();
    if (shape != parameter.shape)
      faults.push_back(
          fmt::format("{} is {} and should be {}", parameter.name, shape, parameter.shape));
    if (whole && !counter)
      faults.push_back(fmt::format("{} is I64 and should be float32", parameter.name));
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      throw InputError("{}: tensor {:?} holds NaN or infinity; use other weights", path.string(),
                       parameter.name);
    weights.insert(weights.end(), values.begin(), values.end());
  }
  for (const auto& [name, tensor] : tensors)
    faults.push_back(fmt::format("{} {} has no use", quote(name), tensor.shape));
  if (faults.empty()) return weights;
  throw InputError(
      "{} does not fit the model: {}. The model has {}; check the data, and --model, --layers, "
      "--hidden, --norm and the layers' other flags",
      path.string(), fmt::join(faults, "; "), summary_of(architecture));
}

}  // namespace halognn
