// R-GCN (Schlichtkrull et al. 2018), as PyTorch Geometric's RGCNConv: a mean and a matrix for each
// type of edge. The types take turns, each on the vertices that its edges touch.
#include "base/error.h"
#include "model/layer.h"

namespace halognn {
namespace {

SumRule mean_over(Count type, const LayerShape& shape) {
  return {.scaling = SumRule::Scaling::mean,
          .weighted = shape.weighted_sums,
          .edge_type = narrow<std::int32_t>(type)};
}

class Relational final : public Layer {
 public:
  explicit Relational(const LayerContext& context)
      : context_(context),
        root_(context.parameter("root")),
        bias_(context.parameter("bias")),
        matrices_(context.parameter("weight")),
        matrix_size_(root_.values.size),
        messages_(context.scratch(context.outputs)) {
    if (context.trains && !context.first) input_gradient_ = context.new_matrix(context.inputs);
    for (Count type = 0; type < context.edge_types; ++type) add_relation(mean_over(type, context));
    if (context.spec.bases == 0) return;
    const Count size = context.edge_types * matrix_size_;
    composed_ = context.new_floats(context.trains ? 2 * size : size);
    matrices_ = {{composed_, 0, size}, {composed_, size, size}};
  }

  void forward(const Pass& pass, op::Epilogue epilogue) override {
    Device& device = context_.device;
    if (composed_.id()) {
      device.submit(op::MultiplyWeights{context_.edge_types, context_.spec.bases, matrix_size_,
                                        context_.parameter("comp").values,
                                        context_.parameter("weight").values, matrices_.values});
    }
    device.submit(op::Linear{{{context_.input, root_.values}}, context_.output});
    for (Count type = 0; type < context_.edge_types; ++type)
      add_to_output(pass, relations_[type], matrix_of(type).values);
    epilogue.bias = bias_.values;
    device.submit(op::Activate{context_.output, context_.output, epilogue});
  }

  void backward(float relu_scale) override {
    Device& device = context_.device;
    device.submit(op::SumColumns{context_.output, bias_.gradient});
    device.submit(op::LinearGradient{
        context_.input, {root_.term_for(context_.output)}, input_gradient_, relu_scale});
    for (Count type = 0; type < context_.edge_types; ++type) {
      const Relation& relation = relations_[type];
      relation.vertices ? go_back_over_some(relation, matrix_of(type), relu_scale)
                        : go_back_over_all(relation, matrix_of(type), relu_scale);
    }
    if (!context_.first)
      device.submit(op::CopyColumns{input_gradient_, 0, context_.input, 0, context_.inputs});
    if (composed_.id()) find_gradients_of_bases();
  }

 private:
  // For the types that touch the same number of vertices, unless that is all of them.
  struct Room {
    Matrix inputs;
    Matrix messages;
    Matrix means;
  };

  struct Relation {
    std::unique_ptr<Aggregator> mean;
    IntegersId vertices;  // Null for all, and then it has no room.
    Room room;
  };

  void add_relation(const SumRule& rule) {
    const LayerContext& own = context_;
    const auto [rows, vertices] = own.graph.rows_of(rule);
    if (vertices && !rooms_.contains(rows)) {
      rooms_[rows] = {own.sparse_input ? Matrix() : own.device.zero_matrix(rows, own.inputs),
                      own.device.zero_matrix(rows, own.outputs),
                      own.device.zero_matrix(rows, own.outputs)};
    }
    if (vertices && own.sparse_input && own.trains && !zeros_.id())
      zeros_ = own.new_matrix(own.outputs);
    if (!vertices && input_gradient_.id() && !one_types_gradient_.id())
      one_types_gradient_ = own.new_matrix(own.inputs);
    const AggregatorUse use{own.outputs, own.trains, own.trains, own.last, own.training_rows_only};
    relations_.push_back(
        {own.graph.aggregator(rule, use), vertices, vertices ? rooms_[rows] : Room{}});
  }

  void add_to_output(const Pass& pass, const Relation& relation, const FloatRange& matrix) {
    Device& device = context_.device;
    const auto& [mean, vertices, room] = relation;
    // Rows of a sparse input cannot be taken.
    if (!vertices || context_.sparse_input) {
      device.submit(op::Linear{{{context_.input, matrix}}, messages_});
      if (!vertices) return mean->forward(pass, messages_, context_.output, true);
      device.submit(op::TakeRows{messages_, vertices, room.messages});
    } else {
      device.submit(op::TakeRows{context_.input, vertices, room.inputs});
      device.submit(op::Linear{{{room.inputs, matrix}}, room.messages});
    }
    mean->forward(pass, room.messages, room.means, false);
    device.submit(op::AddRows{room.means, vertices, context_.output});
  }

  void go_back_over_all(const Relation& relation, const BoundParameter& matrix, float relu_scale) {
    Device& device = context_.device;
    relation.mean->backward(context_.output, messages_, false);
    device.submit(op::LinearGradient{
        context_.input, {matrix.term_for(messages_)}, one_types_gradient_, relu_scale});
    if (!context_.first)
      device.submit(
          op::CopyColumns{one_types_gradient_, 0, input_gradient_, 0, context_.inputs, true});
  }

  void go_back_over_some(const Relation& relation, const BoundParameter& matrix, float relu_scale) {
    Device& device = context_.device;
    const auto& [mean, vertices, room] = relation;
    device.submit(op::TakeRows{context_.output, vertices, room.means});
    mean->backward(room.means, room.messages, false);
    if (context_.sparse_input) {
      device.submit(op::CopyColumns{zeros_, 0, messages_, 0, context_.outputs});
      device.submit(op::AddRows{room.messages, vertices, messages_});
      return device.submit(op::LinearGradient{context_.input, {matrix.term_for(messages_)}});
    }
    device.submit(op::TakeRows{context_.input, vertices, room.inputs});
    const MatrixId gradient = context_.first ? MatrixId{} : room.inputs.id();
    device.submit(
        op::LinearGradient{room.inputs, {matrix.term_for(room.messages)}, gradient, relu_scale});
    if (gradient) device.submit(op::AddRows{gradient, vertices, input_gradient_});
  }

  [[nodiscard]] BoundParameter matrix_of(Count type) const {
    return {matrices_.values.part(type * matrix_size_, matrix_size_),
            matrices_.gradient.part(type * matrix_size_, matrix_size_)};
  }

  void find_gradients_of_bases() {
    const BoundParameter shares = context_.parameter("comp");
    const BoundParameter bases = context_.parameter("weight");
    const Count types = context_.edge_types;
    const Count count = context_.spec.bases;
    context_.device.submit(op::MultiplyWeights{types, matrix_size_, count, matrices_.gradient,
                                               bases.values, shares.gradient, false, true});
    context_.device.submit(op::MultiplyWeights{count, types, matrix_size_, shares.values,
                                               matrices_.gradient, bases.gradient, true});
  }

  LayerContext context_;
  BoundParameter root_;
  BoundParameter bias_;
  BoundParameter matrices_;  // One for each type of edge.
  Count matrix_size_;
  Floats composed_;  // With bases, the matrices and their gradients.
  Matrix messages_;
  Matrix input_gradient_;
  Matrix one_types_gradient_;
  Matrix zeros_;
  std::map<Count, Room> rooms_;
  std::vector<Relation> relations_;
};

std::vector<Parameter> rgcn_parameters(const LayerShape& shape) {
  if (shape.edge_types == 0) {
    throw InputError(
        "rgcn needs edges with types; import them with --type-column or edge_type.npy, or tell "
        "their directions apart with --add-inverses");
  }
  constexpr auto axis = Parameter::InputAxis::before_last;
  const Count bases = shape.spec.bases;
  const double bound = glorot_bound(shape.inputs, shape.outputs);
  std::vector<Parameter> parameters{
      {"weight", {bases > 0 ? bases : shape.edge_types, shape.inputs, shape.outputs}, bound, axis},
      {"root", {shape.inputs, shape.outputs}, bound, axis},
      {"bias", {shape.outputs}}};
  if (bases > 0)
    parameters.push_back(
        {"comp", {shape.edge_types, bases}, glorot_bound(shape.edge_types, bases)});
  return parameters;
}

}  // namespace

LayerType rgcn_layer() {
  return {.name = "rgcn",
          .settings = {"bases"},
          .parameters = rgcn_parameters,
          .needs =
              [](const LayerShape& shape) {
                GraphNeeds needs;
                for (Count type = 0; type < shape.edge_types; ++type)
                  needs.sums.insert(mean_over(type, shape));
                return needs;
              },
          .build = [](const LayerContext& context) -> std::unique_ptr<Layer> {
            return std::make_unique<Relational>(context);
          },
          .other_floats =
              [](const LayerShape& shape, Count /*vertices*/, Count /*edges*/) {
                const Count composed = shape.spec.bases > 0 ? 2 * shape.edge_types : 0;
                return static_cast<double>(composed * shape.outputs) *
                       static_cast<double>(shape.inputs);
              }};
}

}  // namespace halognn
