#include "tune/search_space.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "model/layer.h"
#include "train/stored_settings.h"
#include "train/train.h"

namespace halognn {
namespace {

bool is_of_layers(const std::string& key) {
  StackOptions stack;
  return find_setting(stack.settings(), key) != nullptr;
}

// The settings that decide what a model's weights mean.
bool shapes_weights(const std::string& key) {
  Additions additions;
  return (is_of_layers(key) && key != "dropout") || key == "normalize" || key == "decoder" ||
         find_setting(additions.settings(), key) != nullptr;
}

bool is_ignored_by(const LayerSpec& spec, const std::string& key) {
  if (key == "layers") return find_layer_type(spec.type).stands_alone;
  return is_of_layers(key) && key != "model" && key != "hidden" && !uses_setting(spec, false, key);
}

std::pair<std::string, std::vector<std::string>> axis_in(const std::string& text,
                                                         const Configuration& given) {
  StackOptions stack;
  TrainOptions options;
  const Settings all = joined({stack.settings(), options.settings()});
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw InputError("--grid {} has no values; write it as in hidden=64,256", quote(text));
  std::string key = lower_case(trimmed(std::string_view(text).substr(0, equals), " -"));
  std::ranges::replace(key, '_', '-');
  const Setting* setting = find_setting(all, key);
  if (setting == nullptr) {
    std::vector<std::string> keys(all.size());
    std::ranges::transform(all, keys.begin(), &Setting::key);
    throw InputError("--grid: there is no setting {}; did you mean {}?", quote(key),
                     nearest(key, keys));
  }
  // Scores by another metric, or from another seed, say nothing about settings. A formula has
  // commas.
  if (setting->scope > Scope::schedule ||
      is_one_of(key, {"metric", "seed", "seeds", "eval-every", "formula", "inductive"}))
    throw InputError("--grid cannot vary {0}; give --{0} as a flag, for all trials", key);
  if (given.flags.contains(key))
    throw InputError("--{0} is fixed for all trials, and --grid varies {0}; remove one", key);
  std::vector<std::string> values;
  for (const std::string_view value : pieces_of(std::string_view(text).substr(equals + 1), ',')) {
    try {
      setting->field.read(values.emplace_back(trimmed(value)));
    } catch (const InputError& error) {
      throw InputError("--grid {}: {}", key, error.what());
    }
  }
  return {key, values};
}

}  // namespace

std::vector<Choices> grid_of(const std::vector<std::string>& axes, const Configuration& given) {
  std::vector<Choices> grid(axes.empty() ? 0 : 1);
  for (const std::string& axis : axes) {
    const auto [key, values] = axis_in(axis, given);
    if (grid[0].contains(key))
      throw InputError("--grid has {} twice; list all its values once", key);
    if (std::ssize(grid) * std::ssize(values) > max_trials)
      throw InputError("--grid has over {} combinations; list fewer values", max_trials);
    for (Choices& earlier : std::exchange(grid, {})) {
      for (const std::string& value : values) {
        earlier[key] = value;
        grid.push_back(earlier);
      }
    }
  }
  return grid;
}

Configuration for_type_of_layer(Configuration given, const std::string& type) {
  const LayerSpec spec = spec_with({{"type", type}});
  std::erase_if(given.flags, [&](const auto& flag) { return is_ignored_by(spec, flag.first); });
  return given;
}

SearchSpace::SearchSpace(Configuration given, FlagValues inherited, TrainOptions base)
    : given_(std::move(given)), inherited_(std::move(inherited)), base_(std::move(base)) {}

bool SearchSpace::fixes(const std::string& key) const {
  if (given_.gives(key) || (key == "skip" && given_.gives("residual")) ||
      (key == "model" && given_.gives("formula")))
    return true;
  if (!given_.file.layers.empty() && (is_of_layers(key) || key == "stem" || key == "head"))
    return true;
  return !base_.initial_weights.empty() && shapes_weights(key);
}

TrainOptions SearchSpace::options_for(const Choices& choices, Count run) const {
  Configuration own =
      choices.contains("model") ? for_type_of_layer(given_, choices.at("model")) : given_;
  for (const auto& [key, text] : choices) own.flags[key] = {text};
  own.flags["seed"] = {std::to_string(base_.regularisation.seed + run)};
  TrainOptions options = base_;
  // These two belong to the search.
  for (const char* key : {"seeds", "time-limit"}) {
    own.flags.erase(key);
    own.file.run.erase(key);
  }
  options.seeds.reset();
  options.checkpointing.time_limit.reset();
  own.complete(options, options.settings(), inherited_);
  return options;
}

Trial SearchSpace::trial_of(Choices choices, const DatasetSummary& dataset) const {
  Trial trial;
  try {
    LayerSpec spec = base_.architecture.stack()[0];
    if (choices.contains("model")) spec = spec_with({{"type", choices.at("model")}});
    if (given_.file.layers.empty())
      std::erase_if(choices, [&](const auto& choice) { return is_ignored_by(spec, choice.first); });
    const TrainOptions options = options_for(choices, 0);
    const nlohmann::ordered_json values = settings_json(options);
    for (const auto& [key, value] : values.items())
      trial.settings[key] = value.is_string() ? value.get<std::string>()
                            : value.is_null() ? ""
                                              : value.dump();
    check_fresh_run(options, dataset);
  } catch (const InputError& error) {
    trial.status = TrialStatus::skipped;
    trial.note = error.what();
  }
  trial.choices = std::move(choices);
  return trial;
}

}  // namespace halognn
