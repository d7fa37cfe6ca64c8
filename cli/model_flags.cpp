#include "cli/model_flags.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cli/flags.h"
#include "model/layer.h"

namespace halognn {
namespace {

constexpr Count max_heads = 256;

CLI::Validator dropout_rate() {
  return number_that("from 0 to below 1",
                     [](double value) { return value >= 0 && static_cast<float>(value) < 1; });
}

// `name_for` turns a setting's key into its option's name.
void add_layer_options(CLI::App& parser, LayerSpec& spec,
                       std::string (*name_for)(const std::string&)) {
  const auto add = [&](const char* key, auto& value, const char* help) {
    return parser.add_option(name_for(key), value, help)->capture_default_str();
  };
  add("type", spec.type, "The type of layer")
      ->transform(CLI::IsMember(layer_type_names(), CLI::ignore_case));
  add("width", spec.width, "Width of the hidden layers")->transform(whole_number(1, max_hidden));
  add_choice(parser, name_for("norm"), spec.norm, norm_names, "After each hidden layer");
  add_choice(parser, name_for("activation"), spec.activation, nonlinearity_names, "After the norm");
  add("dropout", spec.dropout, "After the activation")->check(dropout_rate());
  parser.add_flag(name_for("residual"), spec.residual, "Add each layer's input to its output");
  add_choice(parser, name_for("aggregator"), spec.aggregator, reducer_names,
             "How sage and edge combine neighbours");
  add_choice(parser, name_for("message"), spec.message, operator_names,
             "How edge combines a neighbour and its edge");
  add("heads", spec.heads, "Attention heads of gat, which share the width")
      ->transform(whole_number(1, max_heads));
  parser
      .add_option(name_for("attention-dropout"), spec.attention_dropout,
                  "For gat (default: --dropout)")
      ->check(dropout_rate());
  add("bases", spec.bases, "Matrices that rgcn's edge types share; 0 for one each")
      ->transform(whole_number(0, max_hidden));
}

std::vector<std::string> setting_keys() {
  const nlohmann::ordered_json settings = settings_of({});
  std::vector<std::string> keys;
  for (const auto& setting : settings.items()) keys.push_back(setting.key());
  return keys;
}

bool any_layer_uses(const Architecture& architecture, const std::string& key) {
  if (key == "width" || key == "dropout") return true;  // Scripts give them whatever the depth.
  return std::ranges::any_of(architecture.layers, [&](const LayerSpec& spec) {
    return uses_setting(spec, &spec == &architecture.layers.back(), key);
  });
}

std::string types_that_use(const std::string& key) {
  std::vector<std::string> names = layer_type_names();
  std::erase_if(names, [&](const std::string& name) { return !uses_setting({name}, false, key); });
  return fmt::to_string(fmt::join(names, " or "));
}

// So that a saved model does not depend on settings that had no effect.
LayerSpec without_unused_settings(const LayerSpec& spec, bool last) {
  nlohmann::ordered_json settings = settings_of({});
  const nlohmann::ordered_json own = settings_of(spec);
  for (const auto& [key, value] : own.items()) {
    if (key == "width" || uses_setting(spec, last, key)) settings[key] = value;
  }
  return spec_with(nlohmann::json::parse(settings.dump()));
}

LayerSpec listed_layer(LayerSpec spec, Settings own, bool last, const ConfigFile& file) {
  std::erase_if(own, [&](const auto& setting) {
    return file.flags_given.contains(flag_for_setting(setting.first));
  });
  if (last) spec.width = 0;  // The classes decide it, and one that is listed must agree.
  CLI::App parser;
  add_layer_options(parser, spec, [](const std::string& key) { return "--" + key; });
  apply_settings(own, parser);
  for (const auto& [key, setting] : own) {
    const bool off = setting.value == "none" || (key == "dropout" && spec.dropout == 0);
    if (uses_setting(spec, last, key) || key == "width" || off ||
        file.flags_given.contains("--model"))
      continue;
    if (uses_setting(spec, false, key))
      throw InputError(
          "{}: the last layer gives the classes' scores, so no {} follows it; remove the line",
          setting.place, key);
    throw InputError("{}: {} has no effect on a layer of type {}; it is for {}", setting.place, key,
                     spec.type, types_that_use(key));
  }
  return spec;
}

}  // namespace

void ModelFlags::add_to(CLI::App& parser, Regularisation& regularisation) {
  add_layer_options(parser, common_, flag_for_setting);
  parser.add_option("--layers", depth_, "How many, with the last")
      ->transform(whole_number(1, max_layers))
      ->capture_default_str();
  parser.add_option("--input-dropout", regularisation.input_dropout, "Dropout on the features")
      ->check(dropout_rate())
      ->capture_default_str();
}

Architecture ModelFlags::architecture(const CLI::App& parser, const ConfigFile& file) const {
  Architecture architecture = uniform_architecture(common_, depth_);
  if (const Count listed = std::ssize(file.layers); listed > 0) {
    if (listed > max_layers)
      throw InputError("{} lists {} layers; use at most {}", file.path, listed, max_layers);
    if (parser.count("--layers") > 0 && depth_ != listed)
      throw InputError("--layers is {}, but {} lists {}; leave it out, or change the list", depth_,
                       file.path, listed);
    architecture.layers.clear();
    for (const Settings& own : file.layers)
      architecture.layers.push_back(listed_layer(common_, own, &own == &file.layers.back(), file));
  }
  for (const std::string& key : setting_keys()) {
    const std::string flag = flag_for_setting(key);
    // A flag that changes the model takes with it the file's settings for the file's own.
    const bool follows = uses_setting({"linear"}, false, key);
    const bool overruled = file.flags_given.contains(follows ? "--layers" : "--model") &&
                           !file.flags_given.contains(flag);
    if (parser.count(flag) == 0 || any_layer_uses(architecture, key) || overruled) continue;
    throw InputError("{} has no effect without {}", flag,
                     follows ? "a hidden layer" : "--model " + types_that_use(key));
  }
  for (LayerSpec& spec : architecture.layers)
    spec = without_unused_settings(spec, &spec == &architecture.layers.back());
  return architecture;
}

std::string resolved_config(const CLI::App& parser, const ConfigFile& file,
                            const Architecture& architecture) {
  const bool listed = !file.layers.empty();
  std::set<std::string> left_out;
  if (listed) left_out.insert("--layers");
  for (const std::string& key : setting_keys()) {
    if (listed || !any_layer_uses(architecture, key)) left_out.insert(flag_for_setting(key));
  }
  std::vector<nlohmann::ordered_json> layers;
  for (Count layer = 0; listed && layer < architecture.depth(); ++layer)
    layers.push_back(used_settings(architecture.shape_of(layer)));
  return flags_as_toml(parser, left_out, layers);
}

}  // namespace halognn
