#include "model/network.h"

namespace halognn {
namespace {

Matrix place_features(Device& device, Count rows, Features features) {
  if (auto* sparse = std::get_if<SparseMatrix>(&features))
    return device.sparse_matrix(std::move(*sparse));
  const DenseMatrix& dense = std::get<DenseMatrix>(features);
  Matrix matrix = device.zero_matrix(rows, dense.columns);
  device.upload(matrix, dense.values);
  return matrix;
}

}  // namespace

Network::Network(Device& device, AggregatorSource& graph, const Architecture& architecture,
                 Features features, std::vector<GlobalId> dataset_rows,
                 const std::optional<Regularisation>& training)
    : device_(device),
      graph_(graph),
      architecture_(architecture),
      rows_(std::ssize(dataset_rows)),
      trains_(training.has_value()),
      regularisation_(training.value_or(Regularisation{})),
      weight_count_(weight_count(architecture)),
      weights_(device.floats(std::vector<float>(weight_count_))),
      gradients_(device.floats(std::vector<float>(weight_count_ + 1))) {
  dataset_rows_ = device.integers(std::move(dataset_rows));
  const bool sparse = std::holds_alternative<SparseMatrix>(features);
  const bool drops_input = regularisation_.input_dropout > 0;
  if (drops_input) features_ = place_features(device, rows_, features);
  const Matrix input = place_features(device, rows_, std::move(features));
  if (drops_input) dropped_features_ = input;

  for (const Parameter& parameter : parameters_of(architecture)) {
    parameters_[parameter.name] = {{weights_, parameter.offset, parameter.size()},
                                   {gradients_, parameter.offset, parameter.size()}};
    if (parameter.name.starts_with(layer_prefix(0))) first_layer_weights_ += parameter.size();
  }
  add_layer(input, sparse);
}

void Network::add_layer(const Matrix& input, bool sparse_input) {
  const Count layer = std::ssize(layers_);
  const auto parameter = [&](const std::string& name) {
    return parameters_.at(layer_prefix(layer) + name);
  };
  const auto scratch = [&](Count width) {
    if (!scratch_.contains(width)) scratch_[width] = device_.zero_matrix(rows_, width);
    return scratch_[width];
  };
  const Matrix output = device_.zero_matrix(rows_, architecture_.outputs_of(layer));
  layers_.push_back(find_layer_type(architecture_.model)
                        .build({.device = device_,
                                .graph = graph_,
                                .rows = rows_,
                                .inputs = architecture_.inputs_of(layer),
                                .outputs = architecture_.outputs_of(layer),
                                .input = input,
                                .output = output,
                                .first = layer == 0,
                                .last = layer == architecture_.layers - 1,
                                .trains = trains_,
                                .sparse_input = sparse_input,
                                .constant_input = layer == 0 && !features_.id(),
                                .parameter = parameter,
                                .scratch = scratch}));
  embeddings_ = std::exchange(logits_, output);
}

void Network::prepare() { layers_.front()->prepare(); }

void Network::add_later_layers() {
  while (std::ssize(layers_) < architecture_.layers) add_layer(logits_, false);
}

Dropout Network::dropout_at(Count site, const Pass& pass) const {
  if (!pass.training) return {};
  return {site == 0 ? regularisation_.input_dropout : regularisation_.dropout,
          derive_key(regularisation_.seed, SeedUse::dropout, pass.epoch, site)};
}

void Network::forward(const Pass& pass) {
  if (features_.id()) {
    device_.submit(op::Activate{
        features_, dropped_features_, {{}, {false, dropout_at(0, pass)}, dataset_rows_}});
  }
  for (Count layer = 0; layer < std::ssize(layers_); ++layer) {
    const bool last = layer + 1 == std::ssize(layers_);
    const Activation activation =
        last ? Activation{} : Activation{true, dropout_at(layer + 1, pass)};
    layers_[layer]->forward(pass, {.activation = activation, .dataset_rows = dataset_rows_});
  }
}

void Network::backward(const std::function<void(const FloatRange&)>& later_layers_done) {
  const float active_scale = Dropout{regularisation_.dropout}.kept_scale();
  for (Count layer = std::ssize(layers_) - 1; layer > 0; --layer)
    layers_[layer]->backward(active_scale);
  later_layers_done({gradients_, first_layer_weights_, weight_count_ + 1 - first_layer_weights_});
  layers_.front()->backward(active_scale);
}

}  // namespace halognn
