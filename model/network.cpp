#include "model/network.h"

#include "model/local_weights.h"
#include "model/stages.h"

namespace halognn {
namespace {

Features first_input(const Architecture& architecture, Count rows, Features features) {
  if (architecture.learned_rows) {
    SparseMatrix identity{local_features(architecture, rows), std::vector<Count>(rows + 1),
                          std::vector<std::int32_t>(rows), std::vector<float>(rows, 1)};
    std::iota(identity.offsets.begin(), identity.offsets.end(), 0);
    std::iota(identity.indices.begin(), identity.indices.end(), 0);
    return identity;
  }
  const auto* sparse = std::get_if<SparseMatrix>(&features);
  if (sparse != nullptr && !takes_sparse_input(architecture)) return densified(*sparse);
  return features;
}

// The norm subtracts the mean, and with it a bias that was added just before.
bool is_cancelled_by_batch_norm(const Architecture& architecture, const Parameter& parameter) {
  const LayerShape shape = architecture.shape_of(parameter.layer);
  if (shape.spec.norm != Norm::batch) return false;
  const auto is = [&](const char* name) {
    return parameter.name == layer_prefix(architecture, parameter.layer) + name;
  };
  return is("nn.lins.0.bias") ||
         (!shape.last && (is("bias") || is("lin_l.bias") || is("nn.lins.1.bias")));
}

Matrix place_features(Device& device, Count rows, Features features) {
  if (auto* sparse = std::get_if<SparseMatrix>(&features))
    return device.sparse_matrix(std::move(*sparse));
  const DenseMatrix& dense = std::get<DenseMatrix>(features);
  Matrix matrix = device.zero_matrix(rows, dense.columns);
  device.upload(matrix, dense.values);
  return matrix;
}

}  // namespace

Network::Network(Device& device, DistributedGraph& graph, const Architecture& architecture,
                 Features features, std::vector<GlobalId> dataset_rows,
                 const std::optional<Regularisation>& training)
    : device_(device),
      graph_(graph),
      architecture_(architecture),
      rows_(std::ssize(dataset_rows)),
      trains_(training.has_value()),
      regularisation_(training.value_or(Regularisation{})),
      dataset_rows_(device.integers(std::move(dataset_rows))) {
  features = first_input(architecture, rows_, std::move(features));
  const bool sparse = std::holds_alternative<SparseMatrix>(features);
  const bool drops_input = regularisation_.input_dropout > 0;
  if (drops_input) features_ = place_features(device, rows_, features);
  const Matrix input = place_features(device, rows_, std::move(features));
  if (drops_input) dropped_features_ = input;
  bind_parameters();
  add_layer(input, sparse);
}

void Network::bind_parameters() {
  const std::vector<Parameter> parameters = local_parameters(architecture_, rows_);
  for (const Parameter& parameter : parameters) {
    const bool learnt = parameter.role < Parameter::Role::state;
    (learnt ? learnt_count_ : state_count_) += parameter.size();
    if (learnt && parameter.layer == 0) first_layer_weights_ += parameter.size();
    if (parameter.role == Parameter::Role::per_node) own_weights_ += parameter.size();
  }
  learnt_ = device_.floats(std::vector<float>(learnt_count_));
  state_ = device_.floats(std::vector<float>(state_count_));
  gradients_ = device_.floats(std::vector<float>(learnt_count_ + 1));
  for (const Parameter& parameter : parameters) {
    const Count offset = parameter.offset;
    const Count size = parameter.size();
    parameters_[parameter.name] =
        offset < learnt_count_ ? BoundParameter{{learnt_, offset, size}, {gradients_, offset, size}}
                               : BoundParameter{{state_, offset - learnt_count_, size}};
    if (is_cancelled_by_batch_norm(architecture_, parameter))
      cancelled_biases_.push_back(parameters_[parameter.name].gradient);
  }
}

void Network::set_weights(std::span<const float> weights) {
  device_.upload(learnt_, weights.first(learnt_count_));
  device_.upload(state_, weights.subspan(learnt_count_));
}

std::vector<float> Network::weights() const {
  std::vector<float> weights(weight_count());
  device_.download(learnt(), std::span(weights).first(learnt_count_));
  device_.download(FloatRange{state_, 0, state_count_}, std::span(weights).last(state_count_));
  return weights;
}

void Network::add_layer(const Matrix& input, bool sparse_input) {
  const Count layer = std::ssize(layers_);
  const auto scratch = [this](Count width) {
    if (!scratch_.contains(width)) scratch_[width] = device_.zero_matrix(rows_, width);
    return scratch_[width];
  };
  const LayerShape shape = architecture_.shape_of(layer);
  const LayerContext context{shape,
                             device_,
                             graph_,
                             rows_,
                             input,
                             device_.zero_matrix(rows_, shape.outputs),
                             trains_,
                             sparse_input,
                             shape.first && !features_.id(),
                             shape.last,
                             derive_key(regularisation_.seed, SeedUse::attention_dropout, layer),
                             layer_prefix(architecture_, layer),
                             parameters_,
                             scratch};
  const BuildLayer body = [](const LayerContext& own) {
    return with_residual(own, find_layer_type(own.spec.type).build);
  };
  layers_.push_back(shape.last ? body(context)
                               : with_norm_and_activation(context, norm_prefix(layer), body));
  embeddings_ = std::exchange(logits_, context.output);
}

void Network::prepare() { layers_.front()->prepare(); }

void Network::add_later_layers() {
  while (std::ssize(layers_) < architecture_.depth()) add_layer(logits_, false);
}

Activation Network::activation_at(Count site, const Pass& pass) const {
  if (site == architecture_.depth()) return {};
  const LayerSpec* before = site == 0 ? nullptr : &architecture_.layers[site - 1];
  Activation activation{before != nullptr && before->activation == Nonlinearity::relu};
  if (pass.training) {
    activation.dropout = {before == nullptr ? regularisation_.input_dropout : before->dropout,
                          derive_key(regularisation_.seed, SeedUse::dropout, pass.epoch, site)};
  }
  return activation;
}

void Network::forward(const Pass& pass) {
  if (features_.id())
    device_.submit(
        op::Activate{features_, dropped_features_, {{}, activation_at(0, pass), dataset_rows_}});
  for (Count layer = 0; layer < std::ssize(layers_); ++layer)
    layers_[layer]->forward(pass, {{}, activation_at(layer + 1, pass), dataset_rows_});
}

// Their true gradient is zero, and Adam would turn its rounding noise into full steps.
void Network::clear_cancelled_gradients(bool of_first_layer) {
  for (const FloatRange& bias : cancelled_biases_) {
    if ((bias.offset < first_layer_weights_) == of_first_layer)
      device_.submit(op::Blend{bias, bias, bias.size, 0});
  }
}

void Network::backward(const std::function<void(const FloatRange&)>& later_layers_done) {
  for (Count layer = std::ssize(layers_) - 1; layer > 0; --layer) {
    const Activation before = activation_at(layer, {.training = true});
    layers_[layer]->backward(before.relu ? before.dropout.kept_scale() : 0);
  }
  clear_cancelled_gradients(false);
  later_layers_done({gradients_, first_layer_weights_, learnt_count_ + 1 - first_layer_weights_});
  layers_.front()->backward(0);
  clear_cancelled_gradients(true);
}

}  // namespace halognn
