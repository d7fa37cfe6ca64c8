// What a user chooses for one layer. docs/models.md explains each setting.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "program/formula.h"

namespace halognn {

inline constexpr Count max_layers = 256;

inline constexpr std::array norm_names{"none", "batch", "layer"};

inline const char* name_of(Norm norm) { return norm_names.at(static_cast<int>(norm)); }

struct LayerSpec {
  std::string type = "sage";
  Count width = 64;
  // These three follow every layer but the last.
  float dropout = 0.5F;
  Norm norm = Norm::none;
  Nonlinearity activation = Nonlinearity::relu;
  bool residual = false;

  // Only the types that list them read these.
  Reducer aggregator = Reducer::mean;
  Operator message = Operator::mul;
  Count heads = 1;
  Count bases = 0;                         // 0 gives each type of edge a matrix of its own.
  std::optional<float> attention_dropout;  // By default `dropout`, as in PyG.
  std::string formula;
  FormulaOrigin formula_origin;

  bool operator==(const LayerSpec&) const = default;
};

// Every setting, under its key in a configuration file.
nlohmann::ordered_json settings_of(const LayerSpec& spec);
// Throws nlohmann::json::exception for what settings_of() would not have written.
LayerSpec spec_with(const nlohmann::json& settings);

// A size in a model's description. Throws for a float too, which a plain conversion would cast.
Count count_in(const nlohmann::json& object, const char* key);

// The flag that sets a key for all layers.
std::string flag_for_setting(const std::string& key);

}  // namespace halognn
