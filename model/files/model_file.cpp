#include "model/files/model_file.h"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/optional_json.h"
#include "base/shallow_json.h"
#include "graph/dataset.h"
#include "model/files/weight_file.h"

namespace halognn {
namespace {

constexpr int model_version = 9;
// One key holds all of ours, as JSON, because metadata values can only be strings.
constexpr const char* description_key = "halognn";
constexpr const char* rows_key = "halognn_rows";
constexpr const char* trained_key = "halognn_trained";

// A plain conversion would take a float too, and cast it.
Count count_in(const nlohmann::json& object, const char* key) {
  return static_cast<Count>(object.at(key).get_ref<const nlohmann::json::number_unsigned_t&>());
}

// Before version 5, the checksum covers only the numbers, and not the description.
std::string checksum_of(const Model& model, nlohmann::json description) {
  Fingerprint hash;
  description.erase("checksum");
  if (description.at("version") >= 5) hash.add(description.dump());
  hash.add(model.weights);
  const FeatureScaling& scaling = model.scaling;
  if (scaling.kind != Normalise::none) hash.add(scaling.means).add(scaling.deviations);
  const auto add_any = [&](const auto&... arrays) {
    ((arrays.empty() ? hash : hash.add(arrays)), ...);
  };
  add_any(model.fills, model.edge_fills, model.edge_scaling.means, model.edge_scaling.deviations,
          model.row_keys, model.trained_keys);
  return fmt::format("{:016x}", hash.value());
}

// Each key takes sixteen hexadecimal digits.
std::string keys_as_text(const std::vector<NodeKey>& keys) {
  std::string text;
  for (const NodeKey key : keys)
    fmt::format_to(std::back_inserter(text), "{:016x}", static_cast<std::uint64_t>(key));
  return text;
}

std::vector<NodeKey> keys_in(std::string_view text) {
  constexpr std::size_t digits = 16;
  std::vector<NodeKey> keys;
  for (; text.size() >= digits; text.remove_prefix(digits)) {
    std::uint64_t key = 0;
    std::from_chars(text.begin(), text.begin() + digits, key, 16);
    keys.push_back(static_cast<NodeKey>(key));
  }
  return keys;
}

// A model has a thousand of them for a column, so they take only the digits of a float.
nlohmann::json knots_as_json(const std::vector<Knots>& knots) {
  const auto shortened = [](const std::vector<float>& values) {
    std::vector<double> written(values.size());
    std::ranges::transform(values, written.begin(), as_written);
    return written;
  };
  nlohmann::json columns = nlohmann::json::array();
  for (const auto& [values, scores] : knots)
    columns.push_back({{"values", shortened(values)}, {"scores", shortened(scores)}});
  return columns;
}

void write_scaling(nlohmann::json& json, const std::string& prefix, const std::vector<float>& fills,
                   const FeatureScaling& scaling) {
  json[prefix + "feature_fills"] = fills;
  json[prefix + "normalize"] = name_of(scaling.kind);
  json[prefix + "feature_means"] = scaling.means;
  json[prefix + "feature_deviations"] = scaling.deviations;
  json[prefix + "feature_knots"] = knots_as_json(scaling.knots);
}

FeatureScaling scaling_in(const nlohmann::json& json, const std::string& prefix) {
  const std::string name = json.at(prefix + "normalize");
  FeatureScaling scaling{
      static_cast<Normalise>(std::ranges::find(normalise_names, name) - normalise_names.begin()),
      json.at(prefix + "feature_means"), json.at(prefix + "feature_deviations")};
  for (const nlohmann::json& own : json.value(prefix + "feature_knots", nlohmann::json::array()))
    scaling.knots.push_back({own.at("values"), own.at("scores")});
  return scaling;
}

bool fits_columns(const FeatureScaling& scaling, const std::vector<float>& fills, Count columns) {
  const bool scales = scaling.kind == Normalise::standard ||
                      (scaling.kind == Normalise::automatic && !scaling.means.empty());
  const auto is_sound = [](const Knots& own) { return own.values.size() == own.scores.size(); };
  return static_cast<std::size_t>(scaling.kind) < normalise_names.size() &&
         std::ssize(scaling.means) == (scales ? columns : 0) &&
         scaling.deviations.size() == scaling.means.size() &&
         std::ssize(scaling.knots) == (scaling.kind == Normalise::quantile ? columns : 0) &&
         std::ranges::all_of(scaling.knots, is_sound) &&
         (fills.empty() || std::ssize(fills) == columns);
}

template <class Value>
void read_optional(const nlohmann::json& json, const char* key, std::optional<Value>& value) {
  if (!json.at(key).is_null()) value = json.at(key).get<Value>();
}

// Before version 3, a model is one of the plain stacks that its other keys describe.
void read_layers(const nlohmann::json& json, Model& model) {
  Architecture& architecture = model.architecture;
  architecture.layers.clear();
  for (const nlohmann::json& settings : json.at("layer_settings"))
    architecture.layers.push_back(spec_with(settings));
  read_optional(json, "weighted", model.weighted);
  json.at("learned_rows").get_to(architecture.learned_rows);
  model.dataset_fingerprint = static_cast<std::uint64_t>(count_in(json, "dataset_fingerprint"));
  json.at("edge_type_names").get_to(model.edge_type_names);
  json.at("edge_feature_names").get_to(model.edge_feature_names);
  architecture.edge_types = std::ssize(model.edge_type_names);
  architecture.edge_features = count_in(json, "edge_features");
}

void read_task(const nlohmann::json& json, Model& model) {
  model.task = task_named(json.at("task"));
  model.target_scaling = {json.at("target_means"), json.at("target_deviations")};
  const Decoder::Kind kind = decoder_named(json.at("decoder"));
  if (kind == Decoder::Kind::none) return;
  const bool of_links = model.task == TaskKind::links;
  model.architecture.decoder = {kind, of_links, json.at("ordered_pairs"),
                                of_links ? 1 : std::ssize(model.class_names),
                                of_links ? 0 : model.architecture.edge_features};
}

void read_node_types(const nlohmann::json& json, Model& model) {
  Architecture& architecture = model.architecture;
  architecture.node_types = node_types_in(json.at("node_types"), architecture.features);
  architecture.type_width = count_in(json, "type_width");
  for (const nlohmann::json& own : json.at("node_types"))
    model.type_inputs.push_back({own.at("feature_fills"), scaling_in(own, "")});
  json.at("example_types").get_to(model.example_types);
}

void read_additions(const nlohmann::json& json, Additions& additions) {
  for (const Setting& setting : additions.settings())
    setting.field.read(json.at(setting.key).dump());
}

bool fits_its_nodes(const Model& model) {
  const Architecture& architecture = model.architecture;
  const Count learned = learned_row_count(architecture);
  if (learned > max_learned_rows ||
      (!model.row_keys.empty() && std::ssize(model.row_keys) != learned))
    return false;
  const NodeTypes& types = architecture.node_types;
  if (types.empty()) {
    return architecture.features >= 1 && architecture.features <= std::max(learned, max_features) &&
           fits_columns(model.scaling, model.fills, architecture.features);
  }
  for (std::size_t at = 0; at < types.size(); ++at) {
    const auto& [fills, scaling] = model.type_inputs[at];
    if (!fits_columns(scaling, fills, types[at].features)) return false;
  }
  const auto is_a_type = [&](const std::string& name) {
    return std::ranges::count(types, name, &NodeType::name) > 0;
  };
  return !architecture.learned_rows && architecture.type_width >= 1 &&
         architecture.type_width <= max_hidden && std::ssize(model.row_keys) == learned &&
         static_cast<std::size_t>(model.scaling.kind) < normalise_names.size() &&
         model.example_types.size() == (architecture.decoder ? 2 : 1) &&
         std::ranges::all_of(model.example_types, is_a_type);
}

bool fits_its_task(const Model& model) {
  const Count names = std::ssize(model.class_names);
  const Count targets = model.task == TaskKind::regression ? names : 0;
  const Decoder& decoder = model.architecture.decoder;
  const bool fits = model.task == TaskKind::links
                        ? decoder && names == 0
                        : decoder.kind != Decoder::Kind::dot && names > 0 &&
                              model.architecture.outputs() == names;
  return fits && std::ssize(model.target_scaling.means) == targets &&
         std::ssize(model.target_scaling.deviations) == targets;
}

bool is_consistent(const Model& model) {
  const Architecture& architecture = model.architecture;
  const auto within = [](Count size, Count lowest, Count highest) {
    return size >= lowest && size <= highest;
  };
  const auto is_sound = [&](const LayerSpec& spec) { return within(spec.width, 1, max_hidden); };
  const Count added = (architecture.additions.stem ? 1 : 0) + (architecture.additions.head ? 1 : 0);
  return within(architecture.depth() - added, 1, max_layers) &&
         !(architecture.reads_labels() && architecture.decoder) &&
         std::ranges::all_of(architecture.layers, is_sound) && fits_its_task(model) &&
         architecture.edge_types <= max_edge_types && fits_its_nodes(model) &&
         within(architecture.edge_features, 0, max_features) &&
         fits_columns(model.edge_scaling, model.edge_fills, architecture.edge_features) &&
         within(model.positive_class.value_or(0), 0, 1) && model.weight_unit > 0;
}

}  // namespace

std::string describe_model(const Model& model) {
  const Architecture& architecture = model.architecture;
  nlohmann::json layers;
  for (const LayerSpec& spec : architecture.layers) layers.emplace_back(settings_of(spec));
  nlohmann::json description{{"version", model_version},
                             {"model", architecture.stack()[0].type},
                             {"layers", architecture.depth()},
                             {"hidden", architecture.outputs_of(0)},
                             {"layer_settings", layers},
                             {"weighted", or_null(model.weighted)},
                             {"learned_rows", architecture.learned_rows},
                             {"dataset_fingerprint", model.dataset_fingerprint},
                             {"edge_type_names", model.edge_type_names},
                             {"edge_features", architecture.edge_features},
                             {"edge_feature_names", model.edge_feature_names},
                             {"features", architecture.features},
                             {"class_names", model.class_names},
                             {"multi_label", model.multi_label},
                             {"feature_names", model.feature_names},
                             {"weighted_sums", architecture.weighted_sums},
                             {"weight_unit", model.weight_unit},
                             {"feature_weights", architecture.feature_weights},
                             {"positive_class", or_null(model.positive_class)},
                             {"metric", model.metric},
                             {"import_flags", or_null(model.import_flags)},
                             {"undirected", or_null(model.undirected)},
                             {"task", name_of(model.task)},
                             {"target_means", model.target_scaling.means},
                             {"target_deviations", model.target_scaling.deviations},
                             {"decoder", architecture.decoder.name()},
                             {"ordered_pairs", architecture.decoder.ordered},
                             {"node_types", json_of(architecture.node_types)},
                             {"type_width", architecture.type_width},
                             {"example_types", model.example_types}};
  Additions additions = architecture.additions;
  for (const Setting& setting : additions.settings())
    description[setting.key] = json_of(setting.field.value());
  write_scaling(description, "", model.fills, model.scaling);
  write_scaling(description, "edge_", model.edge_fills, model.edge_scaling);
  for (std::size_t at = 0; at < model.type_inputs.size(); ++at)
    write_scaling(description["node_types"][at], "", model.type_inputs[at].fills,
                  model.type_inputs[at].scaling);
  description["checksum"] = checksum_of(model, description);
  return description.dump();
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
  model.scaling = scaling_in(json, "");
  json.at("feature_names").get_to(model.feature_names);
  read_optional(json, "undirected", model.undirected);
  if (json.at("version") < 4) return model;
  json.at("feature_fills").get_to(model.fills);
  json.at("edge_feature_fills").get_to(model.edge_fills);
  model.edge_scaling = scaling_in(json, "edge_");
  json.at("weighted_sums").get_to(model.architecture.weighted_sums);
  json.at("feature_weights").get_to(model.architecture.feature_weights);
  if (!json.at("positive_class").is_null()) model.positive_class = count_in(json, "positive_class");
  json.at("weight_unit").get_to(model.weight_unit);
  json.at("metric").get_to(model.metric);
  read_optional(json, "import_flags", model.import_flags);
  if (json.at("version") >= 7) read_task(json, model);
  if (json.at("version") >= 8) read_node_types(json, model);
  if (json.at("version") >= 9) read_additions(json, model.architecture.additions);
  return model;
}

std::optional<Count> positive_class_of(const Model& model) {
  if (model.task != TaskKind::classes || model.multi_label || model.class_names.size() != 2)
    return std::nullopt;
  return model.positive_class.value_or(1);
}

bool has_description(const TensorFile& file) { return file.metadata.contains(description_key); }

std::string encode_model(const Model& model) {
  TensorFile file{tensors_of(model.architecture, model.weights),
                  {{"format", "pt"}, {description_key, describe_model(model)}}};
  if (!model.row_keys.empty()) file.metadata[rows_key] = keys_as_text(model.row_keys);
  if (!model.trained_keys.empty()) file.metadata[trained_key] = keys_as_text(model.trained_keys);
  return encode_safetensors(file);
}

Model read_model(const std::filesystem::path& path) {
  return model_in(read_safetensors(path), path);
}

Model model_in(TensorFile file, const std::filesystem::path& path) {
  if (!has_description(file)) {
    throw InputError("{} does not describe its model; pass it to 'halognn train --init-weights'",
                     path.string());
  }
  const auto damaged = [&] {
    return InputError("{} is damaged; restore it or train again", path.string());
  };
  try {
    const auto description = parse_shallow_json(file.metadata[description_key]);
    if (const Count version = count_in(description, "version"); version > model_version) {
      throw InputError("{} has format version {} and needs a newer halognn (this one reads {})",
                       path.string(), version, model_version);
    }
    Model model;
    try {
      model = described_model(file.metadata[description_key]);
    } catch (const InputError&) {
      throw damaged();
    }
    model.row_keys = keys_in(file.metadata[rows_key]);
    model.trained_keys = keys_in(file.metadata[trained_key]);
    if (!is_consistent(model)) throw damaged();
    model.weights = weights_in(std::move(file.tensors), model.architecture, path);
    if (description.at("checksum") != checksum_of(model, description)) throw damaged();
    return model;
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
}

}  // namespace halognn
