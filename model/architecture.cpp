#include "model/architecture.h"

#include <fmt/format.h>

#include "base/error.h"
#include "model/layer.h"

namespace halognn {
namespace {

// Tensors are numbered as if there were no stem.
Count place_in_stack(const Architecture& architecture, Count layer) {
  return architecture.additions.stem ? layer - 1 : layer;
}

Value skipped(Builder& model, const Architecture& architecture, const LayerShape& shape,
              Value input) {
  if (shape.spec.skip == SkipKind::linear) {
    model.set_prefix(skip_prefix(architecture, model.layer()));
    return model.dense("", input, shape.outputs);
  }
  if (!shape.first && shape.inputs == shape.outputs &&
      !find_layer_type(shape.spec.type).projects_residual)
    return input;
  const double bound = glorot_bound(shape.outputs, shape.inputs);
  return model.linear(input, model.matrix("res.weight", input, shape.outputs, bound));
}

// A further input passes through a twin of the first layer, whose output is added to that layer's.
// For sums and means this is the same as appending columns to the features, but the features stay
// sparse and their first sum stays cached. The twin's weights start as small as those of such
// columns would.
Value twin_on(Builder& model, LayerShape shape, const std::string& name, Value input) {
  const Count columns = model.width(input);
  model.set_prefix(name + '.', std::sqrt(ratio(columns, columns + shape.inputs)));
  shape.inputs = columns;
  // A formula was written for the features' width, so its twin is the default layer, sage.
  if (shape.spec.type == "formula") shape.spec = {};
  return find_layer_type(shape.spec.type).forward(model, shape, input);
}

Value layer_output(Builder& model, const Architecture& architecture, const LayerShape& shape) {
  const Value input = model.input_of(model.layer());
  model.set_prefix(layer_prefix(architecture, model.layer()));
  std::vector terms{find_layer_type(shape.spec.type).forward(model, shape, input)};
  if (shape.spec.skip != SkipKind::none)
    terms.push_back(skipped(model, architecture, shape, input));
  if (shape.first && architecture.additions.degree_input)
    terms.push_back(twin_on(model, shape, "degree_input", model.degrees()));
  if (shape.first && architecture.reads_labels())
    terms.push_back(twin_on(model, shape, "label_input", model.labels(architecture.outputs() + 1)));
  return terms.size() == 1 ? terms[0] : model.add(terms);
}

// The tensors are those of torch.nn.Embedding and torch.nn.Linear.
Value encoded_types(Builder& model, const Architecture& architecture) {
  const Count width = architecture.type_width;
  std::vector<Value> parts;
  for (const NodeType& type : architecture.node_types) {
    const Value x =
        model.features_of_type(std::ssize(parts), type.features > 0 ? type.features : type.nodes);
    model.set_prefix(
        fmt::format("{}.{}.", type.features > 0 ? "encoders" : "embeddings", type.name));
    if (type.features > 0) {
      parts.push_back(model.dense("", x, width));
    } else {
      const Parameter rows{.name = "weight",
                           .shape = {type.nodes, width},
                           .initial_bound = learned_row_bound,
                           .input_axis = Parameter::InputAxis::before_last,
                           .role = Parameter::Role::per_node,
                           .first_row = type.first_row};
      parts.push_back(model.linear(x, model.parameter(rows, x)));
    }
  }
  return model.interleave(parts);
}

// A formula may read any earlier layer, and need not have weights.
void require_purpose(const Program& program) {
  const auto readers = program.readers();
  for (Count layer = 1; layer < program.depth(); ++layer) {
    if (!readers[program.stages[layer].node].empty()) continue;
    throw InputError(
        "no later layer reads the output of layer {0}; use h{0} in a formula, or remove the layer",
        layer);
  }
  if (!program[program.output()].learns)
    throw InputError("the model has no weights to learn; use linear(..., 'name') in a formula");
}

}  // namespace

Settings Additions::settings() {
  using namespace field;
  const Settings ends{
      {"stem", on_off(stem), "Start with a linear layer, which only dropout follows"},
      {"head", on_off(head), "End with a linear layer, so that all the others are hidden layers"}};
  const Settings inputs{
      {"degree-input", on_off(degree_input),
       "Tell the first layer how many edges each node has\n"
       "A mean over the neighbours does not show that. The two further columns are the logarithms "
       "of one plus the incoming edges, and of one plus the outgoing ones."},
      {"label-input", number(label_input, dropout_rates),
       "Show the model this share of the training labels in each epoch, and learn the others\n"
       "Scoring shows it all the training labels. So does `predict`, which shows every given label "
       "if the dataset has no split. It serves classes and numbers of nodes, and refuses delayed "
       "exchange, whose old rows would give hidden labels away."}};
  return joined({grouped("Model", ends), grouped("Inputs", inputs)});
}

Architecture uniform_architecture(const LayerSpec& spec, Count depth, Count features,
                                  Count classes) {
  Architecture architecture{std::vector(depth, spec), features};
  architecture.layers.back().width = classes;
  return architecture;
}

NodeTypes learned_types(const Architecture& architecture) {
  if (architecture.learned_rows) return {{.nodes = architecture.features}};
  NodeTypes types = architecture.node_types;
  std::erase_if(types, [](const NodeType& type) { return type.features > 0; });
  return types;
}

Count learned_row_count(const Architecture& architecture) {
  Count rows = 0;
  for (const NodeType& type : learned_types(architecture)) rows += type.nodes;
  return rows;
}

std::string layer_prefix(const Architecture& architecture, Count layer) {
  if (layer == 0 && architecture.additions.stem) return "stem.";
  if (layer == architecture.depth() - 1 && architecture.additions.head) return "head.";
  return fmt::format("{}.{}.", find_layer_type(architecture.layers[layer].type).module,
                     place_in_stack(architecture, layer));
}

std::string norm_name(const Architecture& architecture, Count layer) {
  return fmt::format("norms.{}", place_in_stack(architecture, layer));
}

std::string skip_prefix(const Architecture& architecture, Count layer) {
  return fmt::format("skips.{}.", place_in_stack(architecture, layer));
}

Value norm_and_activation(Builder& model, const LayerSpec& spec, const std::string& name, Value x) {
  if (spec.norm != Norm::none) {
    // PyG wraps PyTorch's batch norm.
    const std::string module = spec.norm == Norm::batch ? name + ".module" : name;
    x = model.normalise(x, model.norm_weights(spec.norm, module, model.width(x)));
  }
  return model.activate(x, spec.activation);
}

Program program_of(const Architecture& architecture, bool trains, float input_dropout,
                   bool sums_vary) {
  Builder model({architecture.is_typed() ? 0 : architecture.features, architecture.learned_rows,
                 architecture.weighted_sums, trains, input_dropout, sums_vary});
  if (architecture.is_typed()) model.start_from(encoded_types(model, architecture));
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    const LayerShape shape = architecture.shape_of(layer);
    Value output = layer_output(model, architecture, shape);
    if (!shape.last) {
      model.set_prefix("");
      output = norm_and_activation(model, shape.spec, norm_name(architecture, layer), output);
      output = model.dropout(output, shape.spec.dropout, layer + 1);
    }
    model.end_layer(output);
  }
  if (architecture.decoder)
    model.end_layer(decode_pairs(model, architecture.decoder, model.input_of(model.layer())));
  Program program = std::move(model).finish();
  require_purpose(program);
  return program;
}

std::vector<Parameter> parameters_of(const Architecture& architecture) {
  std::vector<Parameter> parameters = program_of(architecture).parameters;
  std::ranges::stable_sort(parameters, {}, &Parameter::role);
  Count offset = 0;
  for (Parameter& parameter : parameters)
    parameter.offset = std::exchange(offset, offset + parameter.size());
  return parameters;
}

Count weight_count(const Architecture& architecture) {
  const Parameter last = parameters_of(architecture).back();
  return last.offset + last.size();
}

GraphNeeds needs_of(const Architecture& architecture) { return needs_of(program_of(architecture)); }

bool reads_edge_features(const Architecture& architecture) {
  return architecture.feature_weights || architecture.decoder.features > 0 ||
         needs_of(architecture).edge_features;
}

bool has_batch_norm(const Architecture& architecture) {
  return std::ranges::count(parameters_of(architecture), Parameter::Role::counter,
                            &Parameter::role) > 0;
}

}  // namespace halognn
