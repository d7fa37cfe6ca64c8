// GAT (Velickovic et al. 2018), as in PyTorch Geometric's stock model: the heads share a hidden
// layer's width, and the last layer takes their mean. An edge keeps a few values a head, never a
// row.
#include "base/error.h"
#include "comm/edges/edge_softmax.h"
#include "model/layer.h"

namespace halognn {
namespace {

Count head_width(const LayerShape& shape) {
  return shape.last ? shape.outputs : shape.outputs / shape.spec.heads;
}

// One end's term of the scores: each head's dot product with its attention vector.
class HeadTerms {
 public:
  HeadTerms(const LayerContext& context, const std::string& name)
      : device_(context.device),
        vectors_(context.parameter(name)),
        heads_(context.spec.heads),
        run_(head_width(context)),
        size_(heads_ * heads_ * run_),
        blocks_(context.new_floats(2 * size_)),
        terms_(context.new_matrix(heads_)) {}

  // The vectors go on the diagonal of a matrix, so that one product serves all heads.
  MatrixId find(MatrixId rows) {
    device_.submit(
        op::Blend{vectors_.values, matrix().values, run_, 1, 0, heads_, run_, (heads_ + 1) * run_});
    device_.submit(op::Linear{{{rows, matrix().values}}, terms_});
    return terms_;
  }
  // The gradient takes the terms' place.
  [[nodiscard]] MatrixId terms() const { return terms_; }
  [[nodiscard]] BoundParameter matrix() const {
    return {{blocks_, 0, size_}, {blocks_, size_, size_}};
  }
  void take_gradient_from_matrix() {
    device_.submit(op::Blend{matrix().gradient, vectors_.gradient, run_, 1, 0, heads_,
                             (heads_ + 1) * run_, run_});
  }

 private:
  Device& device_;
  BoundParameter vectors_;
  Count heads_;
  Count run_;
  Count size_;
  Floats blocks_;
  Matrix terms_;
};

class Attention final : public Layer {
 public:
  Attention(const LayerContext& context, EdgeGraph& graph)
      : context_(context),
        weight_(context.parameter("lin.weight")),
        bias_(context.parameter("bias")),
        dropout_(context.trains ? context.spec.attention_dropout.value_or(context.spec.dropout)
                                : 0),
        width_(context.spec.heads * head_width(context)),
        averages_(width_ != context.outputs),
        projected_(context.new_matrix(width_)),
        sums_(averages_ ? context.new_matrix(width_) : context.output),
        projected_gradient_(context.trains ? context.scratch(width_) : Matrix{}),
        source_(context, "att_src"),
        destination_(context, "att_dst"),
        softmax_(graph, context.spec.heads, context.trains, dropout_ > 0),
        messages_(graph, {width_, Operator::mul, Reducer::sum, context.trains}) {}

  void forward(const Pass& pass, op::Epilogue epilogue) override {
    Device& device = context_.device;
    device.submit(op::Linear{{{context_.input, weight_.values}}, projected_});
    const Dropout dropout{pass.training ? dropout_ : 0,
                          derive_key(context_.dropout_key, pass.epoch)};
    const MatrixId source_terms = source_.find(projected_);
    messages_.forward(
        projected_, softmax_.forward(source_terms, destination_.find(projected_), dropout), sums_);
    const Count outputs = context_.outputs;
    for (Count first = 0; averages_ && first < width_; first += outputs)
      device.submit(
          op::CopyColumns{sums_, first, context_.output, 0, outputs, first > 0, head_share()});
    epilogue.bias = bias_.values;
    device.submit(op::Activate{context_.output, context_.output, epilogue});
  }

  void backward(float relu_scale) override {
    Device& device = context_.device;
    device.submit(op::SumColumns{context_.output, bias_.gradient});
    const Count outputs = context_.outputs;
    for (Count first = 0; averages_ && first < width_; first += outputs)
      device.submit(
          op::CopyColumns{context_.output, 0, sums_, first, outputs, false, head_share()});
    messages_.start_backward(sums_);
    messages_.find_edge_gradient(softmax_.factor_gradient());
    softmax_.backward(source_.terms(), destination_.terms());
    device.submit(op::LinearGradient{projected_,
                                     {source_.matrix().term_for(source_.terms()),
                                      destination_.matrix().term_for(destination_.terms())},
                                     projected_gradient_});
    source_.take_gradient_from_matrix();
    destination_.take_gradient_from_matrix();
    messages_.find_source_gradient(projected_gradient_, true);
    device.submit(op::LinearGradient{context_.input,
                                     {weight_.term_for(projected_gradient_)},
                                     context_.input_gradient(),
                                     relu_scale});
  }

 private:
  [[nodiscard]] float head_share() const { return 1 / static_cast<float>(context_.spec.heads); }

  LayerContext context_;
  BoundParameter weight_;
  BoundParameter bias_;
  float dropout_;
  Count width_;  // Of all heads together.
  bool averages_;
  Matrix projected_;
  Matrix sums_;
  Matrix projected_gradient_;
  HeadTerms source_;
  HeadTerms destination_;
  EdgeSoftmax softmax_;
  MessagePassing messages_;
};

std::vector<Parameter> gat_parameters(const LayerShape& shape) {
  const Count heads = shape.spec.heads;
  const Count each = head_width(shape);
  if (!shape.last && heads * each != shape.outputs) {
    throw InputError(
        "{} heads cannot share a width of {}; make --hidden a multiple of --heads, such as {}",
        heads, shape.outputs, round_up(shape.outputs, heads));
  }
  return {input_weight("lin.weight", heads * each, shape.inputs,
                       glorot_bound(heads * each, shape.inputs)),
          {"att_src", {1, heads, each}, glorot_bound(heads, each)},
          {"att_dst", {1, heads, each}, glorot_bound(heads, each)},
          {"bias", {shape.outputs}}};
}

}  // namespace

LayerType gat_layer() {
  static constexpr auto loops = SumRule::Loops::exactly_one;
  return {.name = "gat",
          .settings = {"heads", "attention-dropout"},
          .parameters = gat_parameters,
          .needs = [](const LayerShape& /*shape*/) { return GraphNeeds{.walks = {loops}}; },
          .build = [](const LayerContext& context) -> std::unique_ptr<Layer> {
            return std::make_unique<Attention>(context, context.graph.edges(loops));
          },
          .other_floats =
              [](const LayerShape& shape, Count vertices, Count edges) {
                return static_cast<double>(shape.spec.heads) *
                       static_cast<double>(vertices * head_width(shape) + 3 * edges);
              },
          .projects_residual = true};
}

}  // namespace halognn
