// An edge-conditioned layer: y_i = reduce over j -> i of operator(W x_j, e_ji) + W_root x_i + b.
// e is a learned projection of the edge's features, or without features its weight.
#include "comm/edges/message_passing.h"
#include "model/layer.h"

namespace halognn {
namespace {

bool reads_sources(const LayerShape& shape) { return shape.spec.message != Operator::copy_edge; }
bool reads_edges(const LayerShape& shape) { return shape.spec.message != Operator::copy_source; }
bool projects_edges(const LayerShape& shape) {
  return reads_edges(shape) && shape.edge_features > 0;
}

class EdgeConditioned final : public Layer {
 public:
  EdgeConditioned(const LayerContext& context, EdgeGraph& graph)
      : context_(context),
        sources_(reads_sources(context) ? context.new_matrix(context.outputs) : Matrix{}),
        scratch_(context.scratch(context.outputs)),
        edge_vectors_(projects_edges(context)
                          ? context.device.zero_matrix(graph.size(), context.outputs)
                          : Matrix{}),
        messages_(graph, {context.outputs, context.spec.message, context.spec.aggregator,
                          context.trains}) {}

  void forward(const Pass& /*pass*/, op::Epilogue epilogue) override {
    Device& device = context_.device;
    EdgeValues values{edge_vectors_};
    if (projects_edges(context_)) {
      device.submit(
          op::Linear{{{context_.graph.edge_features(), parameter("lin_edge.weight").values}},
                     edge_vectors_,
                     {parameter("lin_edge.bias").values}});
    } else if (reads_edges(context_)) {
      values = {{}, context_.graph.edge_weights(), 1};
    }
    if (sources_.id())
      device.submit(op::Linear{{{context_.input, parameter("lin.weight").values}}, sources_});
    messages_.forward(sources_, values, context_.output);
    device.submit(op::Linear{{{context_.input, parameter("lin_root.weight").values}}, scratch_});
    device.submit(op::CopyColumns{scratch_, 0, context_.output, 0, context_.outputs, true});
    epilogue.bias = parameter("bias").values;
    device.submit(op::Activate{context_.output, context_.output, epilogue});
  }

  void backward(float relu_scale) override {
    Device& device = context_.device;
    device.submit(op::SumColumns{context_.output, parameter("bias").gradient});
    op::LinearGradient gradient{context_.input,
                                {parameter("lin_root.weight").term_for(context_.output)},
                                context_.input_gradient(),
                                relu_scale};
    if (sources_.id() || projects_edges(context_)) messages_.start_backward(context_.output);
    if (sources_.id()) {
      messages_.find_source_gradient(scratch_, false);
      gradient.terms.push_back(parameter("lin.weight").term_for(scratch_));
    }
    if (projects_edges(context_)) {
      messages_.find_edge_gradient({edge_vectors_});
      device.submit(op::SumColumns{edge_vectors_, parameter("lin_edge.bias").gradient});
      device.submit(op::LinearGradient{context_.graph.edge_features(),
                                       {parameter("lin_edge.weight").term_for(edge_vectors_)}});
    }
    device.submit(gradient);
  }

 private:
  [[nodiscard]] BoundParameter parameter(const std::string& name) const {
    return context_.parameter(name);
  }

  LayerContext context_;
  Matrix sources_;
  Matrix scratch_;
  Matrix edge_vectors_;
  MessagePassing messages_;
};

std::vector<Parameter> edge_parameters(const LayerShape& shape) {
  const Count width = shape.outputs;
  const double bound = fan_in_bound(shape.inputs);
  std::vector<Parameter> parameters{input_weight("lin_root.weight", width, shape.inputs, bound),
                                    {"bias", {width}, bound}};
  if (reads_sources(shape))
    parameters.push_back(input_weight("lin.weight", width, shape.inputs, bound));
  if (!projects_edges(shape)) return parameters;
  // A factor or a divisor starts at 1 on every edge.
  const bool scales = shape.spec.message == Operator::mul || shape.spec.message == Operator::div;
  parameters.push_back({"lin_edge.weight",
                        {width, shape.edge_features},
                        scales ? 0 : fan_in_bound(shape.edge_features)});
  parameters.push_back(
      {.name = "lin_edge.bias", .shape = {width}, .initial_centre = scales ? 1.0 : 0.0});
  return parameters;
}

}  // namespace

LayerType edge_layer() {
  static constexpr auto loops = SumRule::Loops::as_given;
  return {.name = "edge",
          .settings = {"message", "aggregator"},
          .parameters = edge_parameters,
          .needs =
              [](const LayerShape& shape) {
                return GraphNeeds{.walks = {loops},
                                  .edge_weights = reads_edges(shape) && !projects_edges(shape),
                                  .edge_features = projects_edges(shape)};
              },
          .build = [](const LayerContext& context) -> std::unique_ptr<Layer> {
            return std::make_unique<EdgeConditioned>(context, context.graph.edges(loops));
          },
          .other_floats =
              [](const LayerShape& shape, Count vertices, Count edges) {
                return static_cast<double>(shape.outputs) *
                       static_cast<double>(vertices + (projects_edges(shape) ? edges : 0));
              }};
}

}  // namespace halognn
