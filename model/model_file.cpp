#include "model/model_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/fingerprint.h"
#include "graph/dataset.h"
#include "model/weight_file.h"

namespace halognn {
namespace {

constexpr int model_version = 4;
// One key holds all of ours, as JSON, because metadata values can only be strings.
constexpr const char* description_key = "halognn";

std::string checksum_of(const Model& model) {
  Fingerprint hash;
  hash.add(model.weights);
  const Normalisation& normalisation = model.normalisation;
  if (normalisation.kind != Normalise::none)
    hash.add(normalisation.means).add(normalisation.deviations);
  if (!model.fills.empty()) hash.add(model.fills);
  if (!model.edge_fills.empty()) hash.add(model.edge_fills);
  return fmt::format("{:016x}", hash.value());
}

// Before version 3, a model is one of the plain stacks that its other keys describe.
void read_layers(const nlohmann::json& json, Model& model) {
  Architecture& architecture = model.architecture;
  architecture.layers.clear();
  for (const nlohmann::json& settings : json.at("layer_settings"))
    architecture.layers.push_back(spec_with(settings));
  if (!json.at("weighted").is_null()) model.weighted = json.at("weighted").get<bool>();
  json.at("learned_rows").get_to(architecture.learned_rows);
  model.dataset_fingerprint = static_cast<std::uint64_t>(count_in(json, "dataset_fingerprint"));
  json.at("edge_type_names").get_to(model.edge_type_names);
  json.at("edge_feature_names").get_to(model.edge_feature_names);
  architecture.edge_types = std::ssize(model.edge_type_names);
  architecture.edge_features = count_in(json, "edge_features");
}

bool is_consistent(const Model& model, Count tensors) {
  const Architecture& architecture = model.architecture;
  const Normalisation& normalisation = model.normalisation;
  const Count statistics = normalisation.kind == Normalise::standard ? architecture.features : 0;
  const auto within = [](Count size, Count lowest, Count highest) {
    return size >= lowest && size <= highest;
  };
  const auto is_sound = [&](const LayerSpec& spec) {
    return within(spec.width, 1, max_hidden) && within(spec.heads, 1, max_hidden) &&
           within(spec.bases, 0, max_hidden);
  };
  return within(architecture.depth(), 1, tensors) &&
         std::ranges::all_of(architecture.layers, is_sound) &&
         architecture.classes() == std::ssize(model.class_names) &&
         architecture.edge_types <= max_edge_types &&
         within(architecture.features, 1,
                architecture.learned_rows ? max_learned_rows : max_features) &&
         within(architecture.edge_features, 0, max_features) &&
         static_cast<std::size_t>(normalisation.kind) < normalise_names.size() &&
         (model.fills.empty() || std::ssize(model.fills) == architecture.features) &&
         (model.edge_fills.empty() || std::ssize(model.edge_fills) == architecture.edge_features) &&
         std::ssize(normalisation.means) == statistics &&
         std::ssize(normalisation.deviations) == statistics;
}

}  // namespace

std::string describe_model(const Model& model) {
  const Architecture& architecture = model.architecture;
  nlohmann::json layers;
  for (const LayerSpec& spec : architecture.layers) layers.emplace_back(settings_of(spec));
  return nlohmann::json{{"version", model_version},
                        {"model", architecture.layers[0].type},
                        {"layers", architecture.depth()},
                        {"hidden", architecture.outputs_of(0)},
                        {"layer_settings", layers},
                        {"weighted", model.weighted ? nlohmann::json(*model.weighted) : nullptr},
                        {"learned_rows", architecture.learned_rows},
                        {"dataset_fingerprint", model.dataset_fingerprint},
                        {"edge_type_names", model.edge_type_names},
                        {"edge_features", architecture.edge_features},
                        {"edge_feature_names", model.edge_feature_names},
                        {"features", architecture.features},
                        {"class_names", model.class_names},
                        {"multi_label", model.multi_label},
                        {"normalize", name_of(model.normalisation.kind)},
                        {"feature_means", model.normalisation.means},
                        {"feature_deviations", model.normalisation.deviations},
                        {"feature_names", model.feature_names},
                        {"feature_fills", model.fills},
                        {"edge_feature_fills", model.edge_fills},
                        {"undirected", model.undirected},
                        {"checksum", checksum_of(model)}}
      .dump();
}

Model described_model(const std::string& description) {
  const auto json = nlohmann::json::parse(description);
  Model model;
  json.at("class_names").get_to(model.class_names);
  // A depth out of all reason is refused later, and must not be allocated first.
  const Count depth = std::clamp<Count>(count_in(json, "layers"), 1, max_hidden);
  model.architecture =
      uniform_architecture({json.at("model"), count_in(json, "hidden")}, depth,
                           count_in(json, "features"), std::ssize(model.class_names));
  if (json.at("version") >= 3) read_layers(json, model);
  if (json.at("version") == 1) return model;
  json.at("multi_label").get_to(model.multi_label);
  model.normalisation.kind = static_cast<Normalise>(
      std::ranges::find(normalise_names, json.at("normalize").get<std::string>()) -
      normalise_names.begin());
  json.at("feature_means").get_to(model.normalisation.means);
  json.at("feature_deviations").get_to(model.normalisation.deviations);
  json.at("feature_names").get_to(model.feature_names);
  json.at("undirected").get_to(model.undirected);
  if (json.at("version") < 4) return model;
  json.at("feature_fills").get_to(model.fills);
  json.at("edge_feature_fills").get_to(model.edge_fills);
  return model;
}

std::optional<Model> description_in(const TensorFile& file) {
  if (!file.metadata.contains(description_key)) return std::nullopt;
  try {
    return described_model(file.metadata.at(description_key));
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

std::string encode_model(const Model& model) {
  return encode_safetensors({tensors_of(model.architecture, model.weights),
                             {{"format", "pt"}, {description_key, describe_model(model)}}});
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
    model.weights = weights_in(std::move(file.tensors), model.architecture, path);
    if (description.at("checksum") != checksum_of(model)) throw damaged();
    return model;
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
}

}  // namespace halognn
