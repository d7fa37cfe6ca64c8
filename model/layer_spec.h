// What a user chooses for one layer. docs/models.md explains each setting.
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

std::vector<std::string> layer_type_names();

struct LayerSpec {
  std::string type = "sage";
  Count width = 64;
  // These three follow every layer but the last.
  float dropout = 0.5F;
  Norm norm = Norm::none;
  Nonlinearity activation = Nonlinearity::relu;
  bool residual = false;

  // Each of the rest is read only by the types that list it.
  Reducer aggregator = Reducer::mean;
  Operator message = Operator::mul;
  Count heads = 1;
  Count bases = 0;
  std::optional<float> attention_dropout;
  std::string formula;
  FormulaOrigin formula_origin;
  Count hops = 3;

  bool operator==(const LayerSpec&) const = default;

  // The keys are those of a [[layer]] and of a model file.
  Settings settings() {
    using namespace field;
    return {
        {"type", one_of(type, layer_type_names()), "The type of layer"},
        {"formula", text(formula), "Or the layer itself, as in \"linear(mean(x), 'near')\""},
        {"width", whole(width, 1, max_hidden), "Width of the hidden layers"},
        {"norm", choice(norm, norm_names), "After each hidden layer"},
        {"activation", choice(activation, nonlinearity_names), "After the norm"},
        {"dropout", number(dropout, dropout_rates),
         "After the activation; 0.2 in a regression of nodes"},
        {"residual", on_off(residual), "Add each layer's input to its output"},
        {"aggregator", choice(aggregator, reducer_names), "How sage and edge combine neighbours"},
        {"message", choice(message, operator_names), "How edge combines a neighbour and its edge"},
        {"heads", whole(heads, 1, max_heads), "Attention heads of gat, which share the width"},
        {"attention-dropout", number(attention_dropout, dropout_rates),
         "For gat (default: --dropout)"},
        {"bases", whole(bases, 0, max_hidden),
         "Matrices that rgcn's edge types share; 0 for one each"},
        {"hops", whole(hops, 0, max_layers), "Sums over the neighbours in lightgcn"}};
  }
};

// The name of the setting that gives a key's value to all layers.
std::string key_for_all_layers(const std::string& key);

// Whether a layer's results depend on the setting with this key.
bool uses_setting(const LayerSpec& spec, bool last, const std::string& key);
// Resets the settings that have no effect, so that a saved model does not depend on them, and fills
// in those that follow from others.
LayerSpec without_unused_settings(LayerSpec spec, bool last);

// Null stands for no value.
nlohmann::ordered_json json_of(const SettingValue& value);
// Every setting that has a value.
nlohmann::ordered_json settings_of(LayerSpec spec);
// Those that the layer uses, and its width once that is known.
nlohmann::ordered_json used_settings(const LayerSpec& spec, bool last);
// The reverse of settings_of().
LayerSpec spec_with(const nlohmann::json& settings);

}  // namespace halognn
