#include "model/layer_spec.h"

#include <nlohmann/json.hpp>

#include "model/layer.h"

namespace halognn {
namespace {

// A switch between no skip and the identity, which has no value of its own.
Field residual_field(SkipKind& skip) {
  return {"", [&skip](const std::string& text) {
            bool is_on = false;
            field::on_off(is_on).read(text);
            skip = is_on ? SkipKind::identity : SkipKind::none;
          }};
}

Settings settings_of_any_layer(LayerSpec& spec) {
  using namespace field;
  return {
      {"type", one_of(spec.type, layer_type_names()), "The type of layer"},
      {"formula", text(spec.formula),
       "A layer of your own in place of a type, as in \"linear(mean(x), 'near')\"\n"
       "A formula may have 4,000 bytes, and nest 32 deep."},
      {"width", whole(spec.width, 1, max_hidden), "Columns in each hidden layer, up to 65,536"},
      {"norm", choice(spec.norm, norm_names),
       "How each hidden layer's output is standardised\n"
       "`batch` standardises each column over all nodes of all ranks, and `layer` each node's "
       "row."},
      {"activation", choice(spec.activation, nonlinearity_names),
       "The function that follows the norm\n`relu` is the fastest, since products skip its zeros."},
      {"dropout", number(spec.dropout, dropout_rates),
       "The share of each hidden layer's output that training sets to zero; 0.2 in a regression of "
       "nodes\nThat is lower because dropout blurs a number more than it "
       "blurs a class."},
      {"residual", residual_field(spec.skip), "Short for --skip identity"},
      {"skip", choice(spec.skip, skip_names),
       "Add each layer's input to its output, which helps a deep model to learn\n"
       "`linear` first passes the input through a learned linear layer. `identity` adds it as it "
       "is, except that it passes through a matrix in three cases: in the first layer, wherever "
       "the widths differ, and in `gat` and `gatv2`."}};
}

Settings settings_of_some_types(LayerSpec& spec) {
  using namespace field;
  return {{"aggregator", choice(spec.aggregator, reducer_names),
           "How sage and edge combine a node's neighbours\n"
           "In a first layer, `max` and `min` make sparse features dense."},
          {"message", choice(spec.message, operator_names),
           "How edge combines a neighbour with the edge that joins it\n"
           "With `div`, nothing keeps a learned divisor from reaching 0."},
          {"heads", whole(spec.heads, 1, max_heads),
           "Attention heads of gat and gatv2, up to 256\n"
           "They share a hidden layer's columns, and the last layer takes their mean."},
          {"attention-dropout", number(spec.attention_dropout, dropout_rates),
           "Dropout on the edges of gat and gatv2 (default: as --dropout)"},
          {"bases", whole(spec.bases, 0, max_hidden),
           "Matrices that rgcn's types of edge share; 0 gives each type its own"},
          {"hops", whole(spec.hops, 0, max_layers),
           "Sums over the neighbours in appnp (default: 10) or lightgcn (default: 3)"},
          {"alpha", number(spec.alpha, zero_to_one),
           "The share of its input that each sum of appnp keeps"}};
}

}  // namespace

Settings LayerSpec::settings() {
  return joined({grouped("Model", settings_of_any_layer(*this)),
                 grouped("Some types of layer", settings_of_some_types(*this))});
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
