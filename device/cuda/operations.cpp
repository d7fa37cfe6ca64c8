#include "device/cuda/operations.h"

#include "aggregate/cuda/head_terms.h"
#include "dense/cuda/elementwise.h"
#include "dense/cuda/pass_kernels.h"
#include "dense/cuda/reductions.h"
#include "dense/cuda/softmax.h"

namespace halognn::gpu {

Operations::Operations(Context& context, Buffers& buffers, const DeviceOptions& options)
    : context_(context),
      view_(buffers),
      products_(context, options.gpu_math == GpuMath::fast),
      timer_(context) {
  if (options.gpu_kernel == GpuKernel::cusparse) cusparse_.emplace(context);
}

void Operations::run_all(std::span<const Op> operations) {
  const auto submit = [&] {
    for (std::size_t at = 0; at < operations.size(); ++at) {
      if (!std::holds_alternative<op::Reshape>(operations[at]))
        timer_.enter(phase_of(operations[at]));
      if (at + 1 < operations.size() && run_together(operations[at], operations[at + 1])) {
        ++at;
      } else {
        std::visit([this](const auto& alternative) { this->run(alternative); }, operations[at]);
      }
    }
    timer_.leave();
  };
  timer_.make_room();
  operations.size() == 1 ? submit() : context_.batch(submit);
}

// A product's gradient sums its own columns, which is the gradient of a bias. A sum applies the
// bias, ReLU and dropout as it stores its rows.
bool Operations::run_together(const Op& first, const Op& second) {
  const auto* product = std::get_if<op::LinearGradient>(&first);
  const auto* columns = std::get_if<op::SumColumns>(&second);
  if (product != nullptr && columns != nullptr && columns->input == product->input_gradient) {
    run(*product, columns->sums);
    return true;
  }
  const auto* sum = std::get_if<op::Aggregate>(&first);
  const auto* finish = std::get_if<op::Activate>(&second);
  if (sum == nullptr || finish == nullptr || cusparse_ || finish->input != sum->output ||
      finish->output != sum->output)
    return false;
  view_.get<Sparse>(sum->adjacency)
      .multiply(view_(sum->input), view_(sum->output), sum->accumulate, view_(finish->epilogue));
  return true;
}

void Operations::run(const op::Reshape& op) {
  auto& [memory, matrix] = view_.get<Dense>(op.matrix);
  if (op.packed) throw std::logic_error("a GPU holds no packed matrix");
  if (matrix.rows == op.rows && matrix.columns == op.columns) return;
  matrix = context_.room_in(memory, op.rows, op.columns, matrix.precision);
  const MatrixView padding =
      matrix.with_padding().column_range(op.columns, matrix.stride - op.columns);
  context_.launch({padding.rows, padding.columns}, PlaceEntries{padding, {}});
}

void Operations::run(const op::Aggregate& op) {
  auto& edges = view_.get<Sparse>(op.adjacency);
  if (cusparse_ && op.phase != Phase::packing)
    return edges.multiply_by(*cusparse_, view_(op.input), view_(op.output), op.accumulate);
  edges.multiply(view_(op.input), view_(op.output), op.accumulate);
}

void Operations::run(const op::HideLinks& op) {
  view_.get<Sparse>(op.adjacency)
      .hide(op.hidden, view_(op.source_rows), view_(op.destination_rows), view_(op.room));
}

void Operations::run(const op::WalkMessages& op) {
  view_.get<WalkableEdges>(op.edges).walk(op.walk.viewed(std::ref(view_)));
}

void Operations::run(const op::WalkAttention& op) {
  view_.get<WalkableEdges>(op.edges).walk(op.walk.viewed(std::ref(view_)));
}

void Operations::run(const op::FindTerms& op) {
  find_head_terms(context_, op.viewed(std::ref(view_)));
}

void Operations::run(const op::ScaleRows& op) {
  const MatrixView output = view_(op.output);
  context_.launch(octets_of(output),
                  ScaleEntries{output, view_(op.input), view_(op.factors), view_(op.divisors)});
}

void Operations::run(const op::MultiplyEntries& op) {
  const MatrixView output = view_(op.output);
  context_.launch(octets_of(output),
                  MultiplyEntries{output, view_(op.left), view_(op.right), op.accumulate});
}

void Operations::run(const op::CopyColumns& op) {
  const MatrixView output = view_(op.output).column_range(op.output_column, op.width);
  context_.launch(octets_of(output),
                  CopyEntries{output, view_(op.input).column_range(op.input_column, op.width),
                              op.accumulate, op.factor, view_(op.added_factor)});
}

void Operations::run(const op::CopyColumn& op) {
  const MatrixView matrix = view_(op.matrix);
  const MatrixView values = unpadded(view_(op.values), 1);
  context_.launch({matrix.rows},
                  op.into_matrix ? PlaceEntries{matrix, values} : PlaceEntries{values, matrix});
}

void Operations::run(const op::TakeRows& op) {
  const MatrixView part = view_(op.part).column_range(op.first_column, view_(op.whole).columns);
  context_.launch(octets_of(part), TakeEntries{part, view_(op.whole), view_(op.rows)});
}

void Operations::run(const op::AddRows& op) {
  const MatrixView part = view_(op.part);
  context_.launch(octets_of(part), AddEntries{part, view_(op.whole), view_(op.rows)});
}

void Operations::run(const op::EncodeRows& op) {
  view_.get<CodedMailbox>(op.mailbox).encode(op.encoding, view_(op.input));
}

void Operations::run(const op::DecodeRows& op) {
  view_.get<CodedMailbox>(op.mailbox).decode(op.wire, view_(op.output));
}

void Operations::run(const op::Linear& op) {
  if (auto* sparse = view_.get_if<SparseFeatures>(op.terms.at(0).input)) {
    return sparse->multiply(unpadded(view_(op.terms[0].weight), sparse->columns()),
                            view_(op.epilogue), view_(op.output));
  }
  std::vector<ProductTerm> terms;
  terms.reserve(op.terms.size());
  for (const auto& [input, weight] : op.terms)
    terms.push_back({view_(input), unpadded(view_(weight), view_(input).columns)});
  products_.forward(terms, view_(op.epilogue), view_(op.output));
}

void Operations::run(const op::LinearGradient& op, const FloatRange& column_sums) {
  if (auto* sparse = view_.get_if<SparseFeatures>(op.input)) {
    for (const auto& term : op.terms) {
      sparse->set_weight_gradient(view_(term.output_gradient),
                                  unpadded(view_(term.weight_gradient), sparse->columns()));
    }
    return;
  }
  const MatrixView input = view_(op.input);
  std::vector<ProductTerm> terms;
  for (const auto& [output_gradient, weight, weight_gradient] : op.terms) {
    products_.weight_gradient(input, view_(output_gradient),
                              unpadded(view_(weight_gradient), input.columns));
    terms.push_back({view_(output_gradient), unpadded(view_(weight), input.columns)});
  }
  if (!op.input_gradient) return;
  products_.input_gradient(
      terms, {op.relu_scale == 0 ? MatrixView{} : input, op.relu_scale, view_(op.addend)},
      view_(op.input_gradient), view_(column_sums));
}

void Operations::run(const op::Activate& op) {
  const Epilogue epilogue = view_(op.epilogue);
  if (const auto* sparse = view_.get_if<SparseFeatures>(op.input)) {
    return view_.get<SparseFeatures>(op.output).drop_from(*sparse, epilogue.activation.dropout,
                                                          epilogue.dataset_rows);
  }
  const MatrixView output = view_(op.output);
  context_.launch_for<ApplyEpilogue>(output, octets_of(output), output, view_(op.input), epilogue);
}

void Operations::run(const op::ActivateGradient& op) {
  const MatrixView activations = view_(op.activations);
  context_.launch_for<FinishGradient>(activations, octets_of(activations), activations,
                                      view_(op.gradient),
                                      GradientFinish{activations, op.relu_scale});
}

void Operations::run(const op::Norm& op) { run_norm(context_, op.viewed(std::ref(view_))); }

void Operations::run(const op::Nonlinear& op) {
  context_.launch(octets_of(view_(op.input)), NonlinearEntries{op.viewed(std::ref(view_))});
}

void Operations::run(const op::Blend& op) {
  context_.launch({op.runs, op.run}, op.viewed(std::ref(view_)));
}

void Operations::run(const op::MultiplyWeights& op) {
  products_.multiply_weights(op.viewed(std::ref(view_)));
}

void Operations::run(const op::SumColumns& op) {
  sum_columns(context_, view_(op.input), view_(op.sums));
}

void Operations::run(const op::CrossEntropy& op) {
  cross_entropy(context_, view_(op.logits), view_(op.labels), view_(op.class_weights), op.scale,
                view_(op.loss));
}

void Operations::run(const op::BinaryCrossEntropy& op) {
  binary_cross_entropy(context_, view_(op.logits), view_(op.answers), view_(op.yes_weights),
                       op.scale, view_(op.loss));
}

void Operations::run(const op::TargetLoss& op) {
  target_loss(context_, view_(op.logits), view_(op.targets), op.absolute, op.scale, view_(op.loss));
}

void Operations::run(const op::LinkLoss& op) {
  link_loss(context_, op.pairs.viewed(std::ref(view_)), view_(op.loss));
}

void Operations::run(const op::Classify& op) {
  context_.launch({view_(op.logits).rows},
                  PickClasses{view_(op.logits), op.first_column, view_(op.classes),
                              view_(op.probabilities), view_(op.largest)});
}

void Operations::run(const op::AdamStep& op) {
  context_.launch({view_(op.weights).size},
                  StepWeights{op.coefficients, view_(op.gradients), view_(op.first_moments),
                              view_(op.second_moments), view_(op.weights)});
}

}  // namespace halognn::gpu
