#include "model/model_file.h"

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/fingerprint.h"
#include "graph/dataset.h"
#include "model/safetensors.h"

namespace halognn {
namespace {

constexpr int model_version = 2;
// One key holds all of ours, as JSON, because metadata values can only be strings.
constexpr const char* description_key = "halognn";

std::vector<float> weights_in(TensorFile file, const Architecture& architecture,
                              const std::filesystem::path& path) {
  std::vector<float> weights;
  std::vector<std::string> faults;
  for (const Parameter& parameter : parameters_of(architecture)) {
    const auto found = file.tensors.extract(parameter.name);
    if (!found) {
      faults.push_back(fmt::format("{} {} is missing", parameter.name, parameter.shape));
      continue;
    }
    const auto& [shape, values] = found.mapped();
    if (shape != parameter.shape)
      faults.push_back(
          fmt::format("{} is {} and should be {}", parameter.name, shape, parameter.shape));
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      throw InputError("{}: tensor {:?} holds NaN or infinity; use other weights", path.string(),
                       parameter.name);
    weights.insert(weights.end(), values.begin(), values.end());
  }
  for (const auto& [name, tensor] : file.tensors)
    faults.push_back(fmt::format("{} {} has no use", quote(name), tensor.shape));
  if (faults.empty()) return weights;
  throw InputError(
      "{} does not fit the model: {}. Check --model {}, --layers {} and --hidden {}, and the "
      "data's {} features and {} classes",
      path.string(), fmt::join(faults, "; "), architecture.model, architecture.layers,
      architecture.hidden, architecture.features, architecture.classes);
}

std::string checksum_of(const Model& model) {
  Fingerprint hash;
  hash.add(model.weights);
  const Normalisation& normalisation = model.normalisation;
  if (normalisation.kind != Normalise::none)
    hash.add(normalisation.means).add(normalisation.deviations);
  return fmt::format("{:016x}", hash.value());
}

// Throws for a float too, which a plain conversion would cast.
Count count_in(const nlohmann::json& object, const char* key) {
  return static_cast<Count>(object.at(key).get_ref<const nlohmann::json::number_unsigned_t&>());
}

bool is_consistent(const Model& model, Count tensors) {
  const Architecture& architecture = model.architecture;
  const Normalisation& normalisation = model.normalisation;
  const Count statistics = normalisation.kind == Normalise::standard ? architecture.features : 0;
  const auto is_width = [](Count width) { return width >= 1 && width <= max_features; };
  return architecture.layers >= 1 && architecture.layers <= tensors &&
         is_width(architecture.hidden) && is_width(architecture.features) &&
         is_width(architecture.classes) &&
         static_cast<std::size_t>(normalisation.kind) < normalise_names.size() &&
         std::ssize(normalisation.means) == statistics &&
         std::ssize(normalisation.deviations) == statistics;
}

}  // namespace

std::string describe_model(const Model& model) {
  const Architecture& architecture = model.architecture;
  return nlohmann::json{{"version", model_version},
                        {"model", architecture.model},
                        {"layers", architecture.layers},
                        {"hidden", architecture.hidden},
                        {"features", architecture.features},
                        {"class_names", model.class_names},
                        {"multi_label", model.multi_label},
                        {"normalize", name_of(model.normalisation.kind)},
                        {"feature_means", model.normalisation.means},
                        {"feature_deviations", model.normalisation.deviations},
                        {"feature_names", model.feature_names},
                        {"undirected", model.undirected},
                        {"checksum", checksum_of(model)}}
      .dump();
}

Model described_model(const std::string& description) {
  const auto json = nlohmann::json::parse(description);
  Model model;
  json.at("class_names").get_to(model.class_names);
  model.architecture = {json.at("model"), count_in(json, "layers"), count_in(json, "hidden"),
                        count_in(json, "features"), std::ssize(model.class_names)};
  if (json.at("version") == 1) return model;
  json.at("multi_label").get_to(model.multi_label);
  model.normalisation.kind = static_cast<Normalise>(
      std::ranges::find(normalise_names, json.at("normalize").get<std::string>()) -
      normalise_names.begin());
  json.at("feature_means").get_to(model.normalisation.means);
  json.at("feature_deviations").get_to(model.normalisation.deviations);
  json.at("feature_names").get_to(model.feature_names);
  json.at("undirected").get_to(model.undirected);
  return model;
}

std::string encode_model(const Model& model) {
  TensorFile file{.metadata = {{"format", "pt"}, {description_key, describe_model(model)}}};
  for (const Parameter& parameter : parameters_of(model.architecture)) {
    const auto start = model.weights.begin() + parameter.offset;
    file.tensors[parameter.name] = {parameter.shape, {start, start + parameter.size()}};
  }
  return encode_safetensors(file);
}

Model read_model(const std::filesystem::path& path) {
  TensorFile file = read_safetensors(path);
  if (!file.metadata.contains(description_key)) {
    throw InputError("{} does not describe its model; pass it to 'halognn train --init-weights'",
                     path.string());
  }
  const auto damaged = [&] {
    return InputError("{} is damaged; restore it or train again", path.string());
  };
  try {
    const auto description = nlohmann::json::parse(file.metadata[description_key]);
    if (const Count version = count_in(description, "version"); version > model_version) {
      throw InputError("{} has format version {} and needs a newer halognn (this one reads {})",
                       path.string(), version, model_version);
    }
    Model model = described_model(file.metadata[description_key]);
    if (!is_consistent(model, std::ssize(file.tensors))) throw damaged();
    model.weights = weights_in(std::move(file), model.architecture, path);
    if (description.at("checksum") != checksum_of(model)) throw damaged();
    return model;
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
}

std::vector<float> read_weights(const std::filesystem::path& path,
                                const Architecture& architecture) {
  return weights_in(read_safetensors(path), architecture, path);
}

}  // namespace halognn
