// A stack of layers, with their norms, activations and dropout, on one rank's vertices.
#pragma once

#include <map>
#include <optional>

#include "graph/node_data.h"
#include "model/layer.h"

namespace halognn {

struct Regularisation {
  float input_dropout = 0;
  std::uint64_t seed = 0;
};

// Weights are in the layout of local_weights.h.
class Network {
 public:
  // Without `training` it can only predict. It starts with its first layer. Call prepare(), which
  // may free the features, and only then add_later_layers(), so that the two need not fit at once.
  Network(Device& device, DistributedGraph& graph, const Architecture& architecture,
          Features features, std::vector<GlobalId> dataset_rows,
          const std::optional<Regularisation>& training);

  void add_later_layers();

  void set_weights(std::span<const float> weights);
  [[nodiscard]] std::vector<float> weights() const;
  [[nodiscard]] Count weight_count() const { return learnt_count_ + state_count_; }

  // These three are collective.
  void prepare();
  void forward(const Pass& pass);
  // Starts from the gradient in the place of the logits, and sets this rank's share of gradients().
  // Just before the first layer's turn, `later_layers_done` gets the range that is already final.
  void backward(const std::function<void(const FloatRange&)>& later_layers_done);

  [[nodiscard]] MatrixId logits() const { return logits_; }
  // The last layer's input, after a pass that does not train. None if there is one layer.
  [[nodiscard]] MatrixId embeddings() const { return embeddings_; }
  // The weights that have gradients. This rank's learned rows come first, and then those all share.
  [[nodiscard]] FloatRange learnt() const { return {learnt_, 0, learnt_count_}; }
  [[nodiscard]] Count own_weights() const { return own_weights_; }
  // One longer than learnt(): the loss rides at the end, so one message sums both.
  [[nodiscard]] FloatsId gradients() const { return gradients_; }
  [[nodiscard]] FloatRange loss() const { return {gradients_, learnt_count_, 1}; }

 private:
  void bind_parameters();
  void clear_cancelled_gradients(bool of_first_layer);
  void add_layer(const Matrix& input, bool sparse_input);
  // Site 0 is the input, and site k follows layer k - 1.
  [[nodiscard]] Activation activation_at(Count site, const Pass& pass) const;

  Device& device_;
  DistributedGraph& graph_;
  Architecture architecture_;
  Count rows_;
  bool trains_;
  Regularisation regularisation_;
  Count own_weights_ = 0;
  Count first_layer_weights_ = 0;
  Count learnt_count_ = 0;
  Count state_count_ = 0;
  Floats learnt_;
  Floats state_;
  Floats gradients_;
  Integers dataset_rows_;
  Matrix features_;  // These two are set only with input dropout.
  Matrix dropped_features_;
  std::map<std::string, BoundParameter> parameters_;
  std::vector<FloatRange> cancelled_biases_;  // Their gradients.
  std::map<Count, Matrix> scratch_;
  Matrix embeddings_;
  Matrix logits_;
  std::vector<std::unique_ptr<Layer>> layers_;
};

}  // namespace halognn
