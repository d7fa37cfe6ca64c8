#include "model/convolution.h"

#include "model/stages.h"

namespace halognn {
namespace {

// y = A (x Wn^T) + ... It keeps nothing but its input for the backward pass.
class MultiplyFirst final : public Layer {
 public:
  MultiplyFirst(const LayerContext& context, const ConvolutionWeights& weights,
                const Neighbourhood& neighbourhood)
      : device_(context.device),
        weights_(weights),
        first_(context.first),
        input_(context.input),
        output_(context.output),
        messages_(context.scratch(context.outputs)),
        aggregator_(neighbourhood.aggregator({context.outputs, context.trains, context.trains,
                                              context.last, context.training_rows_only})) {}

  void forward(const Pass& pass, op::Epilogue epilogue) override {
    device_.submit(op::Linear{{{input_, weights_.neighbours.values}}, messages_});
    if (weights_.root) device_.submit(op::Linear{{{input_, weights_.root->values}}, output_});
    aggregator_->forward(pass, messages_, output_, weights_.root.has_value());
    epilogue.bias = weights_.bias.values;
    device_.submit(op::Activate{output_, output_, epilogue});
  }

  void backward(float relu_scale) override {
    device_.submit(op::SumColumns{output_, weights_.bias.gradient});
    aggregator_->backward(output_, messages_, false);
    op::LinearGradient gradient{input_,
                                {weights_.neighbours.term_for(messages_)},
                                first_ ? MatrixId{} : input_.id(),
                                relu_scale};
    if (weights_.root) gradient.terms.push_back(weights_.root->term_for(output_));
    device_.submit(gradient);
  }

 private:
  Device& device_;
  ConvolutionWeights weights_;
  bool first_;
  Matrix input_;
  Matrix output_;
  Matrix messages_;
  std::unique_ptr<Aggregator> aggregator_;
};

// y = (A x) Wn^T + ... If x never changes, A x is computed once.
class AggregateFirst final : public Layer {
 public:
  AggregateFirst(const LayerContext& context, const ConvolutionWeights& weights,
                 const Neighbourhood& neighbourhood)
      : device_(context.device),
        weights_(weights),
        inputs_(context.inputs),
        constant_input_(context.constant_input),
        wants_input_gradient_(context.trains && !context.first),
        input_(context.input),
        output_(context.output),
        aggregated_(device_.zero_matrix(context.rows, context.inputs)),
        input_gradient_(wants_input_gradient_ ? context.scratch(context.inputs) : Matrix{}),
        aggregator_(neighbourhood.aggregator({context.inputs, context.trains && !constant_input_,
                                              wants_input_gradient_, context.last,
                                              context.training_rows_only})) {}

  void prepare() override {
    if (!constant_input_) return;
    aggregator_->forward(Pass{}, input_, aggregated_, false);
    aggregator_.reset();
    if (!weights_.root) input_ = {};
  }

  void forward(const Pass& pass, op::Epilogue epilogue) override {
    if (!constant_input_) aggregator_->forward(pass, input_, aggregated_, false);
    epilogue.bias = weights_.bias.values;
    op::Linear linear{{{aggregated_, weights_.neighbours.values}}, output_, epilogue};
    if (weights_.root) linear.terms.push_back({input_, weights_.root->values});
    device_.submit(linear);
  }

  void backward(float relu_scale) override {
    device_.submit(op::SumColumns{output_, weights_.bias.gradient});
    device_.submit(op::LinearGradient{aggregated_,
                                      {weights_.neighbours.term_for(output_)},
                                      wants_input_gradient_ ? aggregated_.id() : MatrixId{}});
    if (weights_.root) {
      device_.submit(
          op::LinearGradient{input_, {weights_.root->term_for(output_)}, input_gradient_});
    }
    if (!wants_input_gradient_) return;
    aggregator_->backward(aggregated_, input_gradient_, weights_.root.has_value());
    pass_gradient_back(device_, input_gradient_, input_, inputs_, relu_scale);
  }

 private:
  Device& device_;
  ConvolutionWeights weights_;
  Count inputs_;
  bool constant_input_;
  bool wants_input_gradient_;
  Matrix input_;
  Matrix output_;
  Matrix aggregated_;
  Matrix input_gradient_;
  std::unique_ptr<Aggregator> aggregator_;
};

}  // namespace

Neighbourhood weighted_sum(const LayerContext& context, const SumRule& rule) {
  return {[&graph = context.graph, rule](const AggregatorUse& use) {
    return graph.aggregator(rule, use);
  }};
}

std::unique_ptr<Layer> make_convolution(const LayerContext& context,
                                        const ConvolutionWeights& weights,
                                        const Neighbourhood& neighbourhood) {
  const bool computed_once = context.constant_input && context.trains;
  if (!neighbourhood.linear ||
      (!context.sparse_input && (computed_once || context.inputs < context.outputs))) {
    return std::make_unique<AggregateFirst>(context, weights, neighbourhood);
  }
  return std::make_unique<MultiplyFirst>(context, weights, neighbourhood);
}

}  // namespace halognn
