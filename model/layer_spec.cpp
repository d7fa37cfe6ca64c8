#include "model/layer_spec.h"

#include <nlohmann/json.hpp>

#include "model/layer.h"

namespace halognn {

Field residual_field(SkipKind& skip) {
  return {"", [&skip](const std::string& text) {
            bool is_on = false;
            field::on_off(is_on).read(text);
            skip = is_on ? SkipKind::identity : SkipKind::none;
          }};
}

std::string key_for_all_layers(const std::string& key) {
  return key == "type" ? "model" : key == "width" ? "hidden" : key;
}

bool uses_setting(const LayerSpec& spec, bool last, const std::string& key) {
  const bool follows = key == "width" || key == "norm" || key == "activation" || key == "dropout";
  return key == "type" || key == "residual" || key == "skip" || (follows && !last) ||
         (key == "dropout" && spec.type == "formula" && contains(spec.formula, "dropout")) ||
         std::ranges::count(find_layer_type(spec.type).settings, key) > 0;
}

LayerSpec with_defaults(LayerSpec spec) {
  spec.attention_dropout = spec.attention_dropout.value_or(spec.dropout);
  spec.hops = spec.hops.value_or(find_layer_type(spec.type).usual_hops);
  return spec;
}

LayerSpec without_unused_settings(const LayerSpec& spec, bool last) {
  LayerSpec plain = spec_with(used_settings(with_defaults(spec), last));
  plain.width = spec.width;
  plain.formula_origin = spec.formula_origin;
  return plain;
}

nlohmann::ordered_json json_of(const SettingValue& value) {
  const auto convert = []<class Held>(const Held& held) {
    if constexpr (std::is_same_v<Held, std::monostate>) {
      return nlohmann::ordered_json();
    } else {
      return nlohmann::ordered_json(held);
    }
  };
  return std::visit(convert, value);
}

nlohmann::ordered_json settings_of(LayerSpec spec) {
  nlohmann::ordered_json all;
  for (const Setting& setting : spec.settings()) {
    if (const auto value = json_of(setting.field.value()); !value.is_null())
      all[setting.key] = value;
  }
  return all;
}

nlohmann::ordered_json used_settings(const LayerSpec& spec, bool last) {
  const nlohmann::ordered_json all = settings_of(spec);
  nlohmann::ordered_json used;
  for (const auto& [key, value] : all.items()) {
    if (key == "width" || uses_setting(spec, last, key)) used[key] = value;
  }
  return used;
}

LayerSpec spec_with(const nlohmann::json& settings) {
  LayerSpec spec;
  for (const Setting& setting : spec.settings()) {
    if (const auto value = settings.find(setting.key); value != settings.end())
      setting.field.read(value->is_string() ? value->get<std::string>() : value->dump());
  }
  return spec;
}

}  // namespace halognn
