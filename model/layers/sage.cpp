// GraphSAGE (Hamilton et al. 2017), as PyTorch Geometric's SAGEConv.
#include "comm/edges/message_passing.h"
#include "model/convolution.h"

namespace halognn {
namespace {

// The largest or smallest of the neighbours' values, in each column.
class Extremes final : public Aggregator {
 public:
  Extremes(EdgeGraph& graph, Reducer reducer, const AggregatorUse& use)
      : messages_(graph, {use.width, Operator::copy_source, reducer, use.needs_backward}) {}

  void forward(const Pass& /*pass*/, MatrixId input, MatrixId output, bool accumulate) override {
    if (accumulate) throw std::logic_error("a maximum must come before the layer's product");
    messages_.forward(input, {}, output);
  }
  void backward(MatrixId output_gradient, MatrixId input_gradient, bool accumulate) override {
    messages_.start_backward(output_gradient);
    messages_.find_source_gradient(input_gradient, accumulate);
  }

 private:
  MessagePassing messages_;
};

SumRule sage_sum(const LayerShape& shape) {
  return {SumRule::Loops::as_given,
          shape.spec.aggregator == Reducer::mean ? SumRule::Scaling::mean : SumRule::Scaling::none,
          shape.weighted_sums};
}

Neighbourhood sage_neighbourhood(const LayerContext& context) {
  const Reducer reducer = context.spec.aggregator;
  if (!picks_one(reducer)) return weighted_sum(context, sage_sum(context));
  EdgeGraph& graph = context.graph.edges(SumRule::Loops::as_given);
  return {[&graph, reducer](const AggregatorUse& use) {
            return std::make_unique<Extremes>(graph, reducer, use);
          },
          false};
}

}  // namespace

LayerType sage_layer() {
  return {.name = "sage",
          .settings = {"aggregator"},
          .parameters = [](const LayerShape& shape) -> std::vector<Parameter> {
            const double bound = fan_in_bound(shape.inputs);
            return {input_weight("lin_l.weight", shape.outputs, shape.inputs, bound),
                    {"lin_l.bias", {shape.outputs}, bound},
                    input_weight("lin_r.weight", shape.outputs, shape.inputs, bound)};
          },
          .needs =
              [](const LayerShape& shape) {
                const Reducer reducer = shape.spec.aggregator;
                return picks_one(reducer) ? GraphNeeds{.walks = {SumRule::Loops::as_given}}
                                          : GraphNeeds{{sage_sum(shape)}};
              },
          .build =
              [](const LayerContext& context) {
                return make_convolution(
                    context,
                    {context.parameter("lin_l.weight"), context.parameter("lin_l.bias"),
                     context.parameter("lin_r.weight")},
                    sage_neighbourhood(context));
              },
          .takes_sparse_input = [](const LayerSpec& spec) { return !picks_one(spec.aggregator); },
          .other_floats =
              [](const LayerShape& shape, Count vertices, Count /*edges*/) {
                return picks_one(shape.spec.aggregator)
                           ? static_cast<double>(vertices * shape.inputs) * (shape.first ? 2 : 3)
                           : 0.0;
              }};
}

}  // namespace halognn
