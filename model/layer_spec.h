// What a user chooses for one layer.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "base/setting.h"
#include "program/formula.h"

namespace halognn {

inline constexpr Count max_layers = 256;
inline constexpr Count max_heads = 256;

inline constexpr std::array norm_names{"none", "batch", "layer"};

// What a layer adds of its input to its output.
enum class SkipKind { none, identity, linear };

inline constexpr std::array skip_names{"none", "identity", "linear"};

std::vector<std::string> layer_type_names();

struct LayerSpec {
  std::string type = "sage";
  Count width = 64;
  // These three follow every layer but the last.
  float dropout = 0.5F;
  Norm norm = Norm::none;
  Nonlinearity activation = Nonlinearity::relu;
  SkipKind skip = SkipKind::none;

  // Each of the rest is read only by the types that list it.
  Reducer aggregator = Reducer::mean;
  Operator message = Operator::mul;
  Count heads = 1;
  Count bases = 0;
  std::optional<float> attention_dropout;
  std::string formula;
  FormulaOrigin formula_origin;
  std::optional<Count> hops;
  float alpha = 0.1F;

  bool operator==(const LayerSpec&) const = default;

  // The keys are those of a [[layer]] and of a model file.
  Settings settings();
};

// The name of the setting that gives a key's value to all layers.
std::string key_for_all_layers(const std::string& key);

// Whether a layer's results depend on the setting with this key.
bool uses_setting(const LayerSpec& spec, bool last, const std::string& key);
// Fills in the settings whose defaults follow from others.
LayerSpec with_defaults(LayerSpec spec);
// Also resets those that have no effect, so that a saved model does not depend on them.
LayerSpec without_unused_settings(const LayerSpec& spec, bool last);

// Null stands for no value.
nlohmann::ordered_json json_of(const SettingValue& value);
// Every setting that has a value.
nlohmann::ordered_json settings_of(LayerSpec spec);
// Those that the layer uses, and its width once that is known.
nlohmann::ordered_json used_settings(const LayerSpec& spec, bool last);
// The reverse of settings_of().
LayerSpec spec_with(const nlohmann::json& settings);

}  // namespace halognn
