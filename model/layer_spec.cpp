#include "model/layer_spec.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace halognn {
namespace {

// The double that prints as the float does.
double as_written(float value) { return std::stod(fmt::to_string(value)); }

// JSON's own lookups throw for a name that is out of place.
template <class Enum>
void read_choice(const nlohmann::json& name, std::span<const char* const> names, Enum& value) {
  nlohmann::json numbers;
  for (std::size_t at = 0; at < names.size(); ++at) numbers[names[at]] = at;
  value = static_cast<Enum>(numbers.at(name.get<std::string>()).get<int>());
}

}  // namespace

Count count_in(const nlohmann::json& object, const char* key) {
  return static_cast<Count>(object.at(key).get_ref<const nlohmann::json::number_unsigned_t&>());
}

nlohmann::ordered_json settings_of(const LayerSpec& spec) {
  return {{"type", spec.type},
          {"width", spec.width},
          {"norm", name_of(spec.norm)},
          {"activation", name_of(spec.activation)},
          {"dropout", as_written(spec.dropout)},
          {"residual", spec.residual},
          {"aggregator", name_of(spec.aggregator)},
          {"message", name_of(spec.message)},
          {"heads", spec.heads},
          {"bases", spec.bases},
          {"attention-dropout", as_written(spec.attention_dropout.value_or(spec.dropout))}};
}

LayerSpec spec_with(const nlohmann::json& settings) {
  LayerSpec spec{.type = settings.at("type"),
                 .width = count_in(settings, "width"),
                 .dropout = settings.at("dropout"),
                 .residual = settings.at("residual"),
                 .heads = count_in(settings, "heads"),
                 .bases = count_in(settings, "bases")};
  read_choice(settings.at("norm"), norm_names, spec.norm);
  read_choice(settings.at("activation"), nonlinearity_names, spec.activation);
  read_choice(settings.at("aggregator"), reducer_names, spec.aggregator);
  read_choice(settings.at("message"), operator_names, spec.message);
  if (const float rate = settings.at("attention-dropout"); rate != spec.dropout)
    spec.attention_dropout = rate;
  return spec;
}

std::string flag_for_setting(const std::string& key) {
  return key == "type" ? "--model" : key == "width" ? "--hidden" : "--" + key;
}

}  // namespace halognn
