#include "cli/inherited_flags.h"

#include <nlohmann/json.hpp>

#include "model/layer.h"

namespace halognn {
namespace {

// Takes the layers' flags out of `settings`, and gives each layer those that it uses.
std::vector<Settings> take_layers(FlagValues& settings) {
  const std::vector<std::string> types = settings.at("--model");
  std::vector<Settings> layers(types.size());
  const nlohmann::ordered_json defaults = settings_of({});
  for (const auto& setting : defaults.items()) {
    const std::string& key = setting.key();
    const std::vector<std::string> values = settings.at(flag_for_setting(key));
    settings.erase(flag_for_setting(key));
    for (std::size_t at = 0; at < layers.size(); ++at) {
      if (uses_setting({types[at]}, at + 1 == layers.size(), key))
        layers[at][key] = {values.at(at), "the earlier run", key};
    }
  }
  return layers;
}

// The first layer uses every setting that a later one of its type does.
bool are_alike(const std::vector<Settings>& layers) {
  return std::ranges::all_of(layers, [&](const Settings& layer) {
    return std::ranges::all_of(layer, [&](const auto& setting) {
      return layers[0].contains(setting.first) &&
             layers[0].at(setting.first).value == setting.second.value;
    });
  });
}

}  // namespace

bool inherit_flag(CLI::App& parser, const std::string& flag,
                  const std::vector<std::string>& values) {
  CLI::Option* option = parser.get_option_no_throw(flag);
  if (option == nullptr || option->count() > 0 || values.empty()) return false;
  for (const std::string& value : values) option->add_result(value);
  option->run_callback();
  return true;
}

void inherit_settings(FlagValues settings, CLI::App& parser, ConfigFile& file) {
  if (settings.empty()) return;
  std::vector<Settings> layers = take_layers(settings);
  for (const CLI::Option* option : parser.get_options()) {
    if (option->count() > 0 && file.layers.empty())
      file.flags_given.insert("--" + option->get_single_name());
  }
  if (!file.layers.empty()) {
    settings.erase("--layers");
  } else if (are_alike(layers)) {
    for (const auto& [key, setting] : layers[0]) settings[flag_for_setting(key)] = {setting.value};
  } else {
    file.path = "the earlier run";
    file.layers = std::move(layers);
  }
  // In the options' own order, since one may leave a later one without effect.
  for (const CLI::Option* option : parser.get_options()) {
    const std::string key = option->get_single_name();
    if (const auto found = settings.find("--" + key);
        found != settings.end() && overruled_by(parser, key) == nullptr)
      inherit_flag(parser, found->first, found->second);
  }
}

}  // namespace halognn
