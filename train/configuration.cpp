#include "train/configuration.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "model/layer.h"

namespace halognn {
namespace {

void read_given(const Setting& setting, const GivenValue& given, const Settings& all) try {
  read_setting(setting, given.text, all);
} catch (const InputError& error) {
  throw InputError("{}{}", given.place(), error.what());
}

// The sources are in their order of precedence. The last is the earlier run.
void read_sources(const Settings& settings, const std::vector<GivenValues>& sources) {
  const auto source_of = [&](const std::string& key) {
    return std::ranges::find_if(sources, [&](const GivenValues& own) { return own.contains(key); });
  };
  for (const Setting& setting : settings) {
    const auto source = source_of(setting.key);
    if (source == sources.end()) continue;
    // A stronger source that changes the exchange, say, takes with it the settings for the other.
    if (!has_effect(setting, settings) &&
        (source + 1 == sources.end() || source_of(setting.condition->key) < source))
      continue;
    read_given(setting, source->at(setting.key), settings);
  }
}

void require_known_keys(const GivenValues& given, const Settings& settings) {
  static const std::map<std::string, std::string> synonyms{
      {"learning-rate", "lr"},   {"hidden-channels", "hidden"},
      {"num-layers", "layers"},  {"dataset", "data"},
      {"type", "model"},         {"width", "hidden"},
      {"out-channels", "width"}, {"act", "activation"},
      {"aggr", "aggregator"},    {"num-bases", "bases"}};
  std::vector<std::string> keys(settings.size());
  std::ranges::transform(settings, keys.begin(), &Setting::key);
  for (const auto& [key, value] : given) {
    if (find_setting(settings, key) != nullptr) continue;
    const bool has_synonym =
        synonyms.contains(key) && find_setting(settings, synonyms.at(key)) != nullptr;
    throw InputError("{}there is no setting {}; did you mean {}?", value.place(),
                     quote(value.written_key), has_synonym ? synonyms.at(key) : nearest(key, keys));
  }
}

std::vector<std::string> layer_keys() {
  LayerSpec spec;
  std::vector<std::string> keys;
  for (const Setting& setting : spec.settings()) keys.push_back(setting.key);
  return keys;
}

LayerSpec layer_from(const std::vector<GivenValues>& sources) {
  LayerSpec spec;
  read_sources(spec.settings(), sources);
  for (const GivenValues& source : sources) {
    if (!source.contains("formula")) continue;
    spec.formula_origin = source.at("formula").origin;
    break;
  }
  return with_defaults(spec);
}

// A formula stands in place of a type, and a residual in place of a skip.
GivenValues spelt_out(GivenValues layer) {
  if (layer.contains("residual")) {
    const bool is_on = layer_from({{{"residual", layer["residual"]}}}).skip == SkipKind::identity;
    layer.insert({"skip", {is_on ? "identity" : "none"}});
    if (is_on != is_one_of(layer["skip"].text, {"identity"}))
      throw InputError("{}--residual is short for --skip identity, and --skip is {}; remove one",
                       layer["residual"].place(), quote(layer["skip"].text));
  }
  if (!layer.contains("formula")) return layer;
  if (const GivenValue& type = layer.insert({"type", {"formula"}}).first->second;
      !is_one_of(type.text, {"formula"}))
    throw InputError("{}a layer has a formula or the type {}, and not both; remove one",
                     layer["formula"].place(), quote(type.text));
  return layer;
}

// What settings for all layers say to one.
GivenValues for_one_layer(const GivenValues& all) {
  GivenValues own;
  for (const std::string& key : layer_keys()) {
    if (const auto found = all.find(key_for_all_layers(key)); found != all.end())
      own[key] = found->second;
  }
  return spelt_out(own);
}

GivenValues inherited_for_run(const FlagValues& inherited) {
  GivenValues all;
  for (const auto& [flag, texts] : inherited) {
    if (!texts.at(0).empty()) all[flag.substr(2)] = {texts[0]};
  }
  return all;
}

// `place` counts within the stack, so a stem's is -1.
GivenValues inherited_for_layer(const FlagValues& inherited, Count place) {
  if (inherited.empty()) return {};
  const std::vector<std::string>& types = inherited.at("--model");
  const auto had = [&](const char* flag) {
    return inherited.contains(flag) && inherited.at(flag).at(0) == "true" ? 1 : 0;
  };
  const std::size_t layer =
      std::clamp<Count>(place + had("--stem"), 0, std::ssize(types) - 1 - had("--head"));
  GivenValues own;
  for (const std::string& key : layer_keys()) {
    const auto texts = inherited.find("--" + key_for_all_layers(key));
    if (texts != inherited.end() && !texts->second.at(layer).empty())
      own[key] = {texts->second[layer]};
  }
  const LayerSpec spec{.type = types[layer],
                       .formula = own.contains("formula") ? own["formula"].text : ""};
  std::erase_if(own, [&](const auto& given) {
    return given.first != "width" && !uses_setting(spec, layer + 1 == types.size(), given.first);
  });
  return own;
}

GivenValues with_defaults_of(const TaskFacts& task, GivenValues inherited) {
  if (const Decoder decoder{usual_decoder(task)}) inherited.insert({"decoder", {decoder.name()}});
  // The noise of dropout costs a predicted number more than it costs a choice of class.
  if (task.kind == TaskKind::regression && !task.edge_labels)
    inherited.insert({"dropout", {"0.2"}});
  // Held-out links have already left the graph.
  if (task.by_time && task.kind != TaskKind::links) inherited.insert({"inductive", {"true"}});
  return inherited;
}

bool any_layer_uses(const Architecture& architecture, const std::string& key) {
  if (key == "width" || key == "dropout") return true;  // Scripts give them whatever the depth.
  return std::ranges::any_of(architecture.stack(), [&](const LayerSpec& spec) {
    return uses_setting(spec, &spec == &architecture.layers.back(), key);
  });
}

std::string types_that_use(const std::string& key) {
  std::vector<std::string> names = layer_type_names();
  std::erase_if(names, [&](const std::string& name) { return !uses_setting({name}, false, key); });
  return fmt::to_string(fmt::join(names, " or "));
}

void require_used_lines(const LayerSpec& spec, bool last, const GivenValues& own,
                        const GivenValues& flags) {
  for (const auto& [key, given] : own) {
    const bool is_off = given.text == "none" || (key == "dropout" && spec.dropout == 0);
    if (uses_setting(spec, last, key) || key == "width" || is_off || flags.contains(key) ||
        flags.contains("type"))
      continue;
    if (uses_setting(spec, false, key))
      throw InputError(
          "{}the last layer gives the model's output, so no {} follows it; remove the line",
          given.place(), key);
    throw InputError("{}{} has no effect on a layer of type {}; it is for {}", given.place(), key,
                     spec.type, types_that_use(key));
  }
}

void require_used_settings(const Architecture& architecture, const Configuration& given) {
  for (const std::string& key : layer_keys()) {
    const std::string name = key_for_all_layers(key);
    // A flag that changes the model takes with it the file's settings for the file's own model.
    const bool follows = uses_setting({"linear"}, false, key);
    const bool is_overruled =
        (follows ? given.flags.contains("layers") : for_one_layer(given.flags).contains("type")) &&
        !given.flags.contains(name);
    if (!given.gives(name) || any_layer_uses(architecture, key) || is_overruled) continue;
    throw InputError("--{} has no effect without {}", name,
                     follows ? "a hidden layer" : "--model " + types_that_use(key));
  }
}

// The stem takes the width and the dropout of `first`. A head that gives the rows for a decoder is
// as wide as the layer before it.
void add_stem_and_head(Architecture& architecture, const LayerSpec& first, bool has_decoder) {
  std::vector<LayerSpec>& layers = architecture.layers;
  if (architecture.additions.stem)
    layers.insert(layers.begin(),
                  {"linear", first.width, first.dropout, Norm::none, Nonlinearity::none});
  if (architecture.additions.head)
    layers.push_back({"linear", has_decoder ? layers.back().width : 0});
}

Architecture without_unused_settings(Architecture architecture) {
  for (LayerSpec& spec : architecture.layers)
    spec = without_unused_settings(spec, &spec == &architecture.layers.back());
  return architecture;
}

// Whether the settings for all layers give this model.
bool is_uniform(const Architecture& model, const StackOptions& stack, bool has_decoder) {
  Architecture uniform{.layers = std::vector(stack.depth, stack.layer),
                       .additions = model.additions};
  add_stem_and_head(uniform, stack.layer, has_decoder);
  if (!has_decoder) uniform.layers.back().width = 0;
  return without_unused_settings(uniform).layers == model.layers;
}

}  // namespace

Settings StackOptions::settings() {
  Settings all = layer.settings();
  for (Setting& setting : all) setting.key = key_for_all_layers(setting.key);
  all.push_back({"layers", field::whole(depth, 1, max_layers),
                 "How many layers, up to 256\n"
                 "Each reaches one more edge away. A stem and a head do not count."});
  return all;
}

void Configuration::read_first(const Settings& settings) const {
  StackOptions stack;
  const Settings all = joined({stack.settings(), settings});
  require_known_keys(file.run, all);
  for (const GivenValues& layer : file.layers) {
    // Below a heading, TOML gives every line to that table.
    for (const auto& [key, given] : layer) {
      if (find_setting(settings, key) != nullptr || key == "layers")
        throw InputError("{}{} is for the whole run; move it above the first [[layer]]",
                         given.place(), key);
    }
    require_known_keys(layer, stack.layer.settings());
  }
  Settings independent = all;
  std::erase_if(independent, [](const Setting& setting) { return setting.condition.has_value(); });
  read_sources(independent, {flags, file.run, {}});
}

Architecture Configuration::architecture(const FlagValues& inherited, bool has_decoder,
                                         const Additions& additions) const {
  const Count listed = std::ssize(file.layers);
  StackOptions stack;
  read_sources({stack.settings().back()}, {flags, file.run, inherited_for_run(inherited)});
  if (listed > max_layers)
    throw InputError("{} lists {} layers; use at most {}", file.path, listed, max_layers);
  if (listed > 0 && gives("layers") && stack.depth != listed)
    throw InputError("--layers is {}, but {} lists {}; leave it out, or change the list",
                     stack.depth, file.path, listed);

  const GivenValues by_flags = for_one_layer(flags);
  const std::string type =
      layer_from({by_flags, for_one_layer(file.run), inherited_for_layer(inherited, 0)}).type;
  if (listed == 0 && find_layer_type(type).stands_alone) {
    if (flags.contains("layers") || (gives("layers") && !by_flags.contains("type")))
      throw InputError("--layers has no effect on {}, which is one layer; --hops sets its depth",
                       type);
    stack.depth = 1;
  }
  const Count depth = listed > 0 ? listed : stack.depth;
  const auto lines_of = [&](Count layer) {
    return listed > 0 ? spelt_out(file.layers[std::max<Count>(layer, 0)]) : GivenValues{};
  };
  const auto spec_of = [&](Count layer) {
    return layer_from({by_flags, lines_of(layer), for_one_layer(file.run),
                       with_defaults_of(task, listed > 0 ? GivenValues{}
                                                         : inherited_for_layer(inherited, layer))});
  };
  Architecture architecture{.additions = additions};
  for (Count layer = 0; layer < depth; ++layer) {
    const bool last = layer + 1 == depth && !additions.head;
    const GivenValues own = lines_of(layer);
    LayerSpec spec = spec_of(layer);
    require_used_lines(spec, last, own, by_flags);
    // The classes decide the last width, and one that the layer lists must agree with them.
    if (last && !has_decoder && (!own.contains("width") || by_flags.contains("width")))
      spec.width = 0;
    architecture.layers.push_back(spec);
  }
  const LayerSpec first = spec_of(-1);
  if (task.node_type) architecture.type_width = first.width;
  add_stem_and_head(architecture, first, has_decoder);
  require_used_settings(architecture, *this);
  return without_unused_settings(architecture);
}

void Configuration::complete(TrainOptions& options, const Settings& settings,
                             const FlagValues& inherited) const {
  read_sources(settings, {flags, file.run, with_defaults_of(task, inherited_for_run(inherited))});
  const bool has_decoder = !options.decoder.empty();
  Architecture& model = options.architecture;
  model = architecture(inherited, has_decoder, model.additions);
  options.configuration_file = file.path;

  Settings saved = settings;
  std::erase_if(saved, [&](const Setting& setting) {
    return setting.scope == Scope::command || !has_effect(setting, settings);
  });
  // Layers that the user did not list, and that are alike, are saved as the flags that make them.
  StackOptions stack{layer_from({for_one_layer(flags), for_one_layer(file.run),
                                 with_defaults_of(task, inherited_for_layer(inherited, 0))}),
                     std::ssize(model.stack())};
  std::vector<Settings> layers;
  if (file.layers.empty() && is_uniform(model, stack, has_decoder)) {
    const std::vector<std::string> keys = layer_keys();
    const Settings common = stack.settings();
    for (std::size_t at = 0; at < common.size(); ++at) {
      if (at < keys.size() ? any_layer_uses(model, keys[at])
                           : !find_layer_type(stack.layer.type).stands_alone)
        saved.push_back(common[at]);
    }
  } else {
    for (LayerSpec& spec :
         std::span(model.layers).subspan(model.additions.stem ? 1 : 0, stack.depth)) {
      std::erase_if(layers.emplace_back(spec.settings()), [&](const Setting& setting) {
        return setting.key != "width" &&
               !uses_setting(spec, &spec == &model.layers.back(), setting.key);
      });
    }
  }
  options.configuration = config_text(saved, layers);
}

}  // namespace halognn
