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

// What a layer adds of its input to its output.
enum class SkipKind { none, identity, linear };

inline constexpr std::array skip_names{"none", "identity", "linear"};

std::vector<std::string> layer_type_names();
// A switch between no skip and the identity, which has no value of its own.
Field residual_field(SkipKind& skip);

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
        {"residual", residual_field(skip), "Short for --skip identity"},
        {"skip", choice(skip, skip_names),
         "Add each layer's input to its output, or a learned linear map of it"},
        {"aggregator", choice(aggregator, reducer_names), "How sage and edge combine neighbours"},
        {"message", choice(message, operator_names), "How edge combines a neighbour and its edge"},
        {"heads", whole(heads, 1, max_heads),
         "Attention heads of gat and gatv2, which share the width"},
        {"attention-dropout", number(attention_dropout, dropout_rates),
         "For gat and gatv2 (default: --dropout)"},
        {"bases", whole(bases, 0, max_hidden),
         "Matrices that rgcn's edge types share; 0 for one each"},
        {"hops", whole(hops, 0, max_layers),
         "Sums over the neighbours (default: 10 in appnp, 3 in lightgcn)"},
        {"alpha", number(alpha, zero_to_one),
         "The share of its input that each sum of appnp keeps"}};
  }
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
