#include "model/files/weight_file.h"

#include <fmt/ranges.h>

#include <cmath>
#include <regex>

#include "base/error.h"
#include "base/numbers.h"
#include "model/layer.h"

namespace halognn {
namespace {

using Tensors = std::map<std::string, Tensor>;

std::string with_replaced(std::string name, std::string_view from, std::string_view to) {
  const std::size_t at = name.find(from);
  return at == std::string::npos ? name : name.replace(at, from.size(), to);
}

// DataParallel and torch.compile wrap a model, and hand-written ones number their layers, as in
// conv1 and bn1. Each such number counts by its place among its kind, where that is the model's
// too.
Tensors with_usual_names(Tensors tensors, const Architecture& architecture) {
  static const std::regex wrappers(R"(^(module\.|_orig_mod\.|model\.)+)");
  static const std::regex numbered(
      R"(^(conv|gcn|sage|gat|lin|linear|fc|bn|norm|skip)_?(\d{0,4})\.)");
  constexpr std::size_t longest_name = 200;
  const auto list_of = [](const std::string& kind) -> std::string {
    if (kind == "bn" || kind == "norm") return "norms";
    if (kind == "skip") return "skips";
    return kind == "lin" || kind == "linear" || kind == "fc" ? "lins" : "convs";
  };
  std::map<std::string, std::vector<std::string>> prefixes;  // By the name of their list.
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    prefixes[find_layer_type(architecture.layers[layer].type).module].push_back(
        layer_prefix(architecture, layer));
    if (architecture.layers[layer].norm != Norm::none)
      prefixes["norms"].push_back(norm_name(architecture, layer) + '.');
    if (architecture.layers[layer].skip == SkipKind::linear)
      prefixes["skips"].push_back(skip_prefix(architecture, layer));
  }
  std::map<std::string, std::set<Count>> numbers;
  std::map<std::string, std::string> unwrapped;
  std::smatch match;
  for (const auto& [name, tensor] : tensors) {
    if (name.size() > longest_name) continue;
    const std::string& own = unwrapped[name] = std::regex_replace(name, wrappers, "");
    if (std::regex_search(own, match, numbered))
      numbers[list_of(match[1])].insert(parse_count(match.str(2)).value_or(0));
  }
  for (auto& [name, own] : unwrapped) {
    if (std::regex_search(own, match, numbered)) {
      const std::string list = list_of(match[1]);
      const std::size_t place = std::distance(
          numbers[list].begin(), numbers[list].find(parse_count(match.str(2)).value_or(0)));
      if (place < prefixes[list].size()) own = prefixes[list][place] + match.suffix().str();
    }
    if (tensors.contains(own)) continue;
    auto tensor = tensors.extract(name);
    tensor.key() = own;
    tensors.insert(std::move(tensor));
  }
  return tensors;
}

// Takes the tensor under the parameter's name, or under another that programs give it.
Tensors::node_type take_tensor(Tensors& tensors, const std::string& name) {
  if (tensors.contains(name)) return tensors.extract(name);
  for (const std::string& other :
       {with_replaced(name, "nn.lins.0.", "nn.0."), with_replaced(name, "nn.lins.1.", "nn.2."),
        with_replaced(name, ".module.", "."), with_replaced(name, "skips.", "lins."),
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
  tensors = with_usual_names(std::move(tensors), architecture);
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
