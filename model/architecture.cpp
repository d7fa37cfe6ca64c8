#include "model/architecture.h"

#include <fmt/format.h>

#include "base/error.h"
#include "model/layer.h"

namespace halognn {
namespace {

Value with_residual(Builder& model, const LayerShape& shape, Value input, Value output) {
  if (!shape.spec.residual) return output;
  if (shape.first || shape.inputs != shape.outputs ||
      find_layer_type(shape.spec.type).projects_residual) {
    const double bound = glorot_bound(shape.outputs, shape.inputs);
    input = model.linear(input, model.matrix("res.weight", input, shape.outputs, bound));
  }
  return model.add({output, input});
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
      const double bound = fan_in_bound(type.features);
      const Weights matrix = model.matrix("weight", x, width, bound);
      parts.push_back(model.linear(x, matrix, model.vector("bias", width, bound)));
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

std::string layer_prefix(const Architecture& architecture, Count layer) {
  return fmt::format("{}.{}.", find_layer_type(architecture.layers[layer].type).module, layer);
}

std::string norm_name(Count layer) { return fmt::format("norms.{}", layer); }

Value norm_and_activation(Builder& model, const LayerSpec& spec, const std::string& name, Value x) {
  if (spec.norm != Norm::none) {
    // PyG wraps PyTorch's batch norm.
    const std::string module = spec.norm == Norm::batch ? name + ".module" : name;
    x = model.normalise(x, model.norm_weights(spec.norm, module, model.width(x)));
  }
  return model.activate(x, spec.activation);
}

Program program_of(const Architecture& architecture, bool trains, float input_dropout,
                   bool hides_links) {
  Builder model({architecture.is_typed() ? 0 : architecture.features, architecture.learned_rows,
                 architecture.weighted_sums, trains, input_dropout, hides_links});
  if (architecture.is_typed()) model.start_from(encoded_types(model, architecture));
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    const LayerShape shape = architecture.shape_of(layer);
    const Value input = model.input_of(layer);
    model.set_prefix(layer_prefix(architecture, layer));
    Value output = find_layer_type(shape.spec.type).forward(model, shape, input);
    output = with_residual(model, shape, input, output);
    if (!shape.last) {
      model.set_prefix("");
      output = norm_and_activation(model, shape.spec, norm_name(layer), output);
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
