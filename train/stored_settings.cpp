#include "train/stored_settings.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace halognn {
namespace {

struct ShownSetting {
  std::string flag;
  SettingValue value;
  Scope scope = Scope::result;
  bool has_effect = true;

  [[nodiscard]] std::string text() const {
    const std::string own = text_of(value);
    return own.empty() ? "not given" : contains(own, "\n") ? fmt::format("{:?}", own) : own;
  }
};

// The number of layers comes first, so two such lists line up as far as their first difference.
std::vector<ShownSetting> shown_settings(TrainOptions options, Scope narrowest) {
  std::vector<ShownSetting> shown{{"--layers", std::ssize(options.architecture.stack())}};
  const Settings table = options.settings();
  for (const Setting& setting : table) {
    if (setting.scope > narrowest) continue;
    shown.push_back(
        {"--" + setting.key, setting.field.value(), setting.scope, has_effect(setting, table)});
  }
  // The classes or targets of nodes decide the last width, whether or not the user has repeated it.
  // If that layer is the only one, its place holds the width of the types of node.
  Architecture& model = options.architecture;
  if (options.decoder.empty())
    model.layers.back().width = model.depth() == 1 ? model.type_width : 0;
  for (LayerSpec& spec : options.architecture.layers) {
    for (const Setting& setting : spec.settings())
      shown.push_back({"--" + key_for_all_layers(setting.key), setting.field.value()});
  }
  return shown;
}

// Reading the texts makes those of every release comparable.
TrainOptions options_in(const FlagValues& stored) {
  const auto read = [&](const Setting& setting, const std::string& key, std::size_t place) {
    const auto found = stored.find("--" + key);
    if (found != stored.end() && !found->second.at(place).empty())
      setting.field.read(found->second[place]);
  };
  TrainOptions options;
  for (const Setting& setting : options.settings()) read(setting, setting.key, 0);
  const std::size_t depth = stored.at("--model").size();
  for (std::size_t layer = 0; layer < depth; ++layer) {
    const bool last = layer + 1 == depth;
    LayerSpec spec;
    for (const Setting& setting : spec.settings()) {
      if (setting.key == "width" || uses_setting(spec, last, setting.key))
        read(setting, key_for_all_layers(setting.key), layer);
    }
    options.architecture.layers.push_back(without_unused_settings(spec, last));
  }
  return options;
}

}  // namespace

FlagValues settings_by_flag(TrainOptions options, Scope narrowest) {
  FlagValues texts;
  for (const ShownSetting& setting : shown_settings(std::move(options), narrowest))
    texts[setting.flag].push_back(text_of(setting.value));
  return texts;
}

FlagValues layers_by_flag(const Architecture& architecture) {
  TrainOptions options;
  options.architecture = architecture;
  if (architecture.decoder) options.decoder = architecture.decoder.name();
  FlagValues texts = settings_by_flag(options, Scope::result);
  const Settings additions = options.architecture.additions.settings();
  for (const Setting& setting : options.settings()) {
    if (setting.key != "decoder" && find_setting(additions, setting.key) == nullptr)
      texts.erase("--" + setting.key);
  }
  return texts;
}

nlohmann::ordered_json settings_json(const TrainOptions& options) {
  std::map<std::string, nlohmann::ordered_json> lists;
  for (const ShownSetting& setting : shown_settings(options, Scope::schedule))
    lists[setting.flag.substr(2)].push_back(json_of(setting.value));
  lists.erase("residual");
  const Additions& additions = options.architecture.additions;
  nlohmann::ordered_json json;
  for (auto& [key, values] : lists) {
    const bool is_by_layer = values.size() > 1;
    if (is_by_layer && additions.head) values.erase(values.size() - 1);
    // Without a hidden layer in the stack, the stem alone shows these two.
    if (is_by_layer && additions.stem &&
        (values.size() > 2 || (key != "hidden" && key != "dropout")))
      values.erase(0);
    // A width, norm, activation or dropout follows only the hidden layers, as a rule.
    const bool follows =
        key == "hidden" || key == "norm" || key == "activation" || key == "dropout";
    if (follows && !additions.head && values.size() > 1 &&
        (key != "hidden" || options.decoder.empty()) &&
        !uses_setting(options.architecture.layers.back(), true, key))
      values.erase(values.size() - 1);
    // A layer's setting is one value where all layers have it.
    const bool alike = std::count(values.begin(), values.end(), values[0]) == std::ssize(values);
    json[key] = alike ? values[0] : values;
  }
  return json;
}

void require_agreement(Communicator& ranks, const TrainOptions& options) {
  const std::vector<ShownSetting> mine = shown_settings(options, Scope::schedule);
  nlohmann::json texts;
  for (const ShownSetting& setting : mine) texts.push_back(setting.text());
  const auto roots = nlohmann::json::parse(ranks.broadcast(texts.dump()));
  ranks.together([&] {
    for (std::size_t at = 0; at < mine.size(); ++at) {
      if (const std::string theirs = roots.at(at); theirs != mine[at].text()) {
        throw InputError("{} is {} on rank 0 but {} on rank {}; give every rank the same value",
                         mine[at].flag, theirs, mine[at].text(), ranks.rank());
      }
    }
  });
}

std::vector<SettingChange> changes_since(const FlagValues& stored, const TrainOptions& options) {
  TrainOptions earlier = options_in(stored);
  if (options.architecture.type_width > 0)
    earlier.architecture.type_width = earlier.architecture.layers[0].width;
  const std::vector<ShownSetting> then = shown_settings(std::move(earlier), Scope::schedule);
  const std::vector<ShownSetting> now = shown_settings(options, Scope::schedule);
  std::vector<SettingChange> changes;
  for (std::size_t at = 0; at < std::min(then.size(), now.size()); ++at) {
    if (then[at].value == now[at].value || !now[at].has_effect) continue;
    changes.push_back(
        {now[at].flag, then[at].text(), now[at].text(), now[at].scope == Scope::schedule});
  }
  return changes;
}

}  // namespace halognn
