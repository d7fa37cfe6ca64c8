// The device that is one NVIDIA GPU. It queues each operation on a stream, and returns.
#include "aggregate/cuda/edge_matrix.h"
#include "aggregate/cuda/walkable_edges.h"
#include "dense/cuda/elementwise.h"
#include "dense/cuda/products.h"
#include "dense/cuda/reductions.h"
#include "dense/cuda/softmax.h"
#include "device/buffer_table.h"
#include "device/cuda/phase_timer.h"
#include "device/cuda/pinned_mailbox.h"
#include "device/cuda/select_gpu.h"
#include "device/cuda/sparse_features.h"
#include "device/open.h"

namespace halognn::gpu {
namespace {

class CudaDevice final : public Device {
 public:
  CudaDevice(GpuMath math, Count turn)
      : description_(select_gpu(turn) + (math == GpuMath::fast ? fast_math_note : "")),
        cusparse_(context_, math == GpuMath::reproducible),
        products_(context_, math == GpuMath::fast),
        timer_(context_.stream()) {}

  [[nodiscard]] std::string description() const override { return description_; }
  [[nodiscard]] double available_bytes() const override {
    return static_cast<double>(free_bytes());
  }

  Matrix zero_matrix(Count rows, Count columns) override {
    Array<float> values = context_.allocator().array<float>(rows * stride_for(columns));
    const MatrixView matrix{values.span().data, rows, columns, stride_for(columns)};
    context_.set_to_zero(matrix);
    return {*this, buffers_.keep(Dense{std::move(values), matrix})};
  }
  Matrix sparse_matrix(SparseMatrix matrix) override {
    return {*this, buffers_.keep(SparseFeatures(cusparse_, matrix))};
  }
  Floats floats(std::vector<float> values) override {
    return {*this, buffers_.keep(context_.copy_of<float>(values))};
  }
  Integers integers(std::vector<std::int64_t> values) override {
    return {*this, buffers_.keep(context_.copy_of<std::int64_t>(values))};
  }
  Adjacency adjacency(ScaledEdges edges) override {
    return {*this, buffers_.keep(Sparse(cusparse_, edge_matrix(edges)))};
  }
  Edges edge_set(EdgeSet edges) override {
    return {*this, buffers_.keep(WalkableEdges(context_, edges))};
  }
  Mailbox mailbox(Count bytes) override {
    return {*this, buffers_.keep(PinnedMailbox(context_, copy_stream_, bytes))};
  }

  void upload(MatrixId matrix, std::span<const float> values) override {
    context_.upload(view(matrix), values);
  }
  void upload(FloatsId buffer, std::span<const float> values) override {
    context_.upload(view(buffer), values);
  }
  void download(MatrixId matrix, std::span<float> values) override {
    context_.download(view(matrix), values);
  }
  void download(const FloatRange& range, std::span<float> values) override {
    context_.download(view(range), values);
  }
  void download(IntegersId buffer, std::span<std::int64_t> values) override {
    context_.download(view(buffer), values);
  }

  std::span<std::byte> contents(MailboxId mailbox) override {
    return buffers_.get<PinnedMailbox>(mailbox).contents();
  }
  bool is_ready(MailboxId mailbox) override {
    return buffers_.get<PinnedMailbox>(mailbox).is_ready();
  }

  void submit(const Op& operation) override {
    context_.allocator().require_enough();
    timer_.time(phase_of(operation), [&] {
      std::visit([this](const auto& alternative) { this->run(alternative); }, operation);
    });
  }
  void wait() override {
    context_.allocator().require_enough();
    check(cudaDeviceSynchronize());
  }
  double seconds_in(Phase phase) override { return timer_.seconds_in(phase); }

 private:
  struct Dense {
    Array<float> values;
    MatrixView view;
  };

  void release(std::uint32_t id) noexcept override { buffers_.release(id); }

  MatrixView view(MatrixId matrix) {
    return matrix ? buffers_.get<Dense>(matrix).view : MatrixView{};
  }
  Span<float> view(FloatsId buffer) {
    return buffer ? buffers_.get<Array<float>>(buffer).span() : Span<float>{};
  }
  Span<std::int64_t> view(IntegersId buffer) {
    return buffer ? buffers_.get<Array<std::int64_t>>(buffer).span() : Span<std::int64_t>{};
  }
  Span<float> view(const FloatRange& range) {
    return view(range.buffer).part(range.offset, range.size);
  }

  // Turns an operation's handles into views.
  auto viewer() {
    return [this](const auto& handle) { return this->view(handle); };
  }

  void run(const op::Reshape& op) {
    auto& [values, matrix] = buffers_.get<Dense>(op.matrix);
    if (op.packed) throw std::logic_error("a GPU holds no packed matrix");
    if (matrix.rows == op.rows && matrix.columns == op.columns) return;
    const Count stride = stride_for(op.columns);
    if (op.rows * stride > values.size)
      values = context_.allocator().array<float>(op.rows * stride);
    context_.allocator().require_enough();
    matrix = {values.span().data, op.rows, op.columns, stride};
    if (stride > op.columns) context_.set_to_zero(matrix);
  }

  void run(const op::Aggregate& op) {
    auto& edges = buffers_.get<Sparse>(op.adjacency);
    if (op.phase == Phase::packing)
      return edges.multiply_in_order(view(op.input), view(op.output), op.accumulate);
    edges.multiply(view(op.input), view(op.output), op.accumulate);
  }

  void run(const op::HideLinks& op) {
    buffers_.get<Sparse>(op.adjacency)
        .hide(op.hidden, view(op.source_rows), view(op.destination_rows), view(op.room));
  }

  void run(const op::WalkMessages& op) {
    buffers_.get<WalkableEdges>(op.edges).walk(op.walk.viewed(viewer()));
  }
  void run(const op::WalkSoftmax& op) {
    buffers_.get<WalkableEdges>(op.edges).walk(op.walk.viewed(viewer()));
  }
  void run(const op::WalkScores& op) {
    buffers_.get<WalkableEdges>(op.edges).walk(op.walk.viewed(viewer()));
  }

  void run(const op::ScaleRows& op) {
    const MatrixView output = view(op.output);
    context_.launch({output.rows, output.columns},
                    ScaleEntries{view(op.input), view(op.factors), view(op.divisors), output});
  }
  void run(const op::MultiplyEntries& op) {
    const MatrixView output = view(op.output);
    context_.launch({output.rows, output.columns},
                    MultiplyEntries{view(op.left), view(op.right), output, op.accumulate});
  }
  void run(const op::CopyColumns& op) {
    const MatrixView output = view(op.output).column_range(op.output_column, op.width);
    context_.launch({output.rows, op.width},
                    CopyEntries{view(op.input).column_range(op.input_column, op.width), output,
                                op.accumulate, op.factor, view(op.added_factor)});
  }

  void run(const op::CopyColumn& op) {
    const MatrixView matrix = view(op.matrix);
    const MatrixView values = unpadded(view(op.values), 1);
    context_.launch({matrix.rows, 1}, op.into_matrix ? CopyEntries{values, matrix, false, 1}
                                                     : CopyEntries{matrix, values, false, 1});
  }

  void run(const op::TakeRows& op) {
    const MatrixView part = view(op.part).column_range(op.first_column, view(op.whole).columns);
    context_.launch({part.rows, part.columns}, TakeEntries{view(op.whole), view(op.rows), part});
  }
  void run(const op::AddRows& op) {
    const MatrixView part = view(op.part);
    context_.launch({part.rows, part.columns}, AddEntries{part, view(op.rows), view(op.whole)});
  }

  void run(const op::EncodeRows& op) {
    buffers_.get<PinnedMailbox>(op.mailbox).encode(op.encoding, view(op.input));
  }
  void run(const op::DecodeRows& op) {
    buffers_.get<PinnedMailbox>(op.mailbox).decode(op.wire, view(op.output));
  }

  void run(const op::Linear& op) {
    if (auto* sparse = buffers_.get_if<SparseFeatures>(op.terms.at(0).input)) {
      sparse->multiply(unpadded(view(op.terms[0].weight), sparse->columns()), view(op.output));
    } else {
      std::vector<ProductTerm> terms;
      terms.reserve(op.terms.size());
      for (const auto& [input, weight] : op.terms) {
        terms.push_back({view(input), unpadded(view(weight), view(input).columns)});
      }
      products_.forward(terms, view(op.output));
    }
    const auto& [bias, activation, dataset_rows] = op.epilogue;
    if (bias.size > 0 || !activation.is_identity())
      run(op::Activate{op.output, op.output, op.epilogue});
  }

  void run(const op::LinearGradient& op) {
    if (auto* sparse = buffers_.get_if<SparseFeatures>(op.input)) {
      for (const auto& term : op.terms) {
        sparse->set_weight_gradient(view(term.output_gradient),
                                    unpadded(view(term.weight_gradient), sparse->columns()));
      }
      return;
    }
    const MatrixView input = view(op.input);
    std::vector<ProductTerm> terms;
    for (const auto& [output_gradient, weight, weight_gradient] : op.terms) {
      products_.weight_gradient(input, view(output_gradient),
                                unpadded(view(weight_gradient), input.columns));
      terms.push_back({view(output_gradient), unpadded(view(weight), input.columns)});
    }
    if (op.input_gradient)
      products_.input_gradient(terms, input, op.relu_scale, view(op.addend),
                               view(op.input_gradient));
  }

  void run(const op::Activate& op) {
    const auto& [bias, activation, dataset_rows] = op.epilogue;
    if (const auto* sparse = buffers_.get_if<SparseFeatures>(op.input)) {
      return buffers_.get<SparseFeatures>(op.output).drop_from(*sparse, activation.dropout,
                                                               view(dataset_rows));
    }
    const MatrixView output = view(op.output);
    context_.launch({output.rows, output.columns}, ApplyEpilogue{view(op.input), output, view(bias),
                                                                 activation, view(dataset_rows)});
  }

  void run(const op::ActivateGradient& op) {
    const MatrixView activations = view(op.activations);
    context_.launch({activations.rows, activations.columns},
                    MaskGradient{view(op.gradient), activations, activations, op.relu_scale});
  }
  void run(const op::Norm& op) { run_norm(context_, op.viewed(viewer())); }
  void run(const op::Nonlinear& op) {
    context_.launch({view(op.input).rows, view(op.input).columns},
                    NonlinearEntries{op.viewed(viewer())});
  }
  void run(const op::Blend& op) { context_.launch({op.runs, op.run}, op.viewed(viewer())); }
  void run(const op::MultiplyWeights& op) { products_.multiply_weights(op.viewed(viewer())); }
  void run(const op::SumColumns& op) { sum_columns(context_, view(op.input), view(op.sums)); }
  void run(const op::CrossEntropy& op) {
    cross_entropy(context_, view(op.logits), view(op.labels), view(op.class_weights), op.scale,
                  view(op.loss));
  }
  void run(const op::BinaryCrossEntropy& op) {
    binary_cross_entropy(context_, view(op.logits), view(op.answers), view(op.yes_weights),
                         op.scale, view(op.loss));
  }
  void run(const op::TargetLoss& op) {
    target_loss(context_, view(op.logits), view(op.targets), op.absolute, op.scale, view(op.loss));
  }
  void run(const op::LinkLoss& op) {
    link_loss(context_, op.pairs.viewed(viewer()), view(op.loss));
  }
  void run(const op::Classify& op) {
    context_.launch({view(op.logits).rows},
                    PickClasses{view(op.logits), op.first_column, view(op.classes),
                                view(op.probabilities), view(op.largest)});
  }
  void run(const op::AdamStep& op) {
    context_.launch({view(op.weights).size},
                    StepWeights{op.coefficients, view(op.gradients), view(op.first_moments),
                                view(op.second_moments), view(op.weights)});
  }

  std::string description_;  // First, since finding it selects the GPU.
  Context context_;
  Stream copy_stream_;
  Cusparse cusparse_;
  Products products_;
  PhaseTimer timer_;
  BufferTable<Dense, SparseFeatures, Array<float>, Array<std::int64_t>, Sparse, WalkableEdges,
              PinnedMailbox>
      buffers_;
};

}  // namespace
}  // namespace halognn::gpu

halognn::Device* halognn::halognn_open_cuda(GpuMath math, Count turn) {
  return new gpu::CudaDevice(math, turn);
}
