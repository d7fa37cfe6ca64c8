#include "device/cpu/cpu_device.h"

#include <fmt/format.h>

#include <unordered_map>

#include "aggregate/cpu/edge_walks.h"
#include "aggregate/kernels.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/owned_matrix.h"
#include "base/stopwatch.h"
#include "dense/cpu/classification.h"
#include "dense/cpu/elementwise.h"
#include "dense/cpu/onednn.h"
#include "dense/cpu/picked_rows.h"
#include "dense/cpu/products.h"
#include "dense/cpu/row_passes.h"
#include "dense/cpu/wire_coding.h"
#include "dense/reference.h"
#include "device/buffer_table.h"
#include "device/cpu/sparse_input.h"

namespace halognn {
namespace {

class CpuDevice final : public Device {
 public:
  CpuDevice(const std::string& kernel, Precision precision)
      : precision_(precision),
        kernel_name_(resolve_kernel_name(kernel)),
        aggregate_(find_kernel(kernel)),
        linear_(kernel == "reference" ? linear_reference : linear_cpu),
        linear_gradient_(kernel == "reference" ? linear_gradient_reference : linear_gradient_cpu) {}

  [[nodiscard]] std::string description() const override {
    return fmt::format("cpu, {} kernel{}", kernel_name_,
                       precision_ == Precision::fp32 ? "" : ", mixed precision");
  }
  [[nodiscard]] double available_bytes() const override {
    return static_cast<double>(machine_bytes());
  }
  [[nodiscard]] Precision precision() const override { return precision_; }
  [[nodiscard]] bool is_host() const override { return true; }
  [[nodiscard]] bool shares_edges() const override { return true; }

  Matrix zero_matrix(Count rows, Count columns) override {
    return {*this, buffers_.keep(OwnedMatrix(rows, columns, precision_))};
  }
  Matrix sparse_matrix(SparseMatrix matrix) override {
    return {*this, buffers_.keep(SparseInput(std::move(matrix)))};
  }
  Floats floats(std::vector<float> values) override {
    return {*this, buffers_.keep(std::move(values))};
  }
  Integers integers(std::vector<std::int64_t> values) override {
    return {*this, buffers_.keep(std::move(values))};
  }
  Adjacency adjacency(ScaledEdges edges) override {
    return {*this, buffers_.keep(std::move(edges))};
  }
  Edges edge_set(EdgeSet edges) override { return {*this, buffers_.keep(std::move(edges))}; }
  Mailbox mailbox(Count bytes) override { return {*this, buffers_.keep(Mapping::zeroed(bytes))}; }

  void upload(MatrixId matrix, std::span<const float> values) override {
    view(matrix).write_rows(0, values);
  }
  void upload(FloatsId buffer, std::span<const float> values) override {
    copy(values, view(buffer));
  }
  void download(MatrixId matrix, std::span<float> values) override {
    view(matrix).read_rows(0, values);
  }
  void download(const FloatRange& range, std::span<float> values) override {
    copy<float>(view(range), values);
  }
  void download(IntegersId buffer, std::span<std::int64_t> values) override {
    copy<std::int64_t>(view(buffer), values);
  }

  std::span<std::byte> contents(MailboxId mailbox) override {
    return buffers_.get<Mapping>(mailbox).as<std::byte>();
  }
  bool is_ready(MailboxId /*mailbox*/) override { return true; }

  void submit(const Op& operation) override {
    const Stopwatch clock;
    std::visit([this](const auto& alternative) { this->run(alternative); }, operation);
    seconds_[phase_of(operation)] += clock.seconds();
  }
  void wait() override {}
  double seconds_in(Phase phase) override { return seconds_[phase]; }

 private:
  void release(std::uint32_t id) noexcept override { buffers_.release(id); }

  template <class T>
  static void copy(std::span<const T> from, std::span<T> to) {
    if (from.size() != to.size()) throw std::out_of_range("a copy does not match its buffer");
    std::ranges::copy(from, to.begin());
  }

  SlabMatrix view(MatrixId matrix) {
    return matrix ? buffers_.get<OwnedMatrix>(matrix).view() : SlabMatrix{};
  }
  std::span<float> view(FloatsId buffer) {
    return buffer ? buffers_.get<std::vector<float>>(buffer) : std::span<float>{};
  }
  std::span<std::int64_t> view(IntegersId buffer) {
    return buffer ? buffers_.get<std::vector<std::int64_t>>(buffer) : std::span<std::int64_t>{};
  }
  std::span<float> view(const FloatRange& range) {
    return view(range.buffer).subspan(range.offset, range.size);
  }
  Epilogue view(const op::Epilogue& epilogue) {
    return {view(epilogue.bias), epilogue.activation, view(epilogue.dataset_rows)};
  }
  // Turns an operation's handles into views.
  auto viewer() {
    return [this](const auto& handle) { return this->view(handle); };
  }
  SparseInput* if_sparse(MatrixId matrix) { return buffers_.get_if<SparseInput>(matrix); }

  void run(const op::Aggregate& op) {
    const ScaledEdges& scaled = buffers_.get<ScaledEdges>(op.adjacency);
    aggregate_({.adjacency = scaled.edges.get(),
                .input = view(op.input),
                .output = view(op.output),
                .edge_weights = scaled.weights,
                .source_scale = scaled.source_scale.span(),
                .destination_scale = scaled.destination_scale.span(),
                .accumulate = op.accumulate});
  }

  void run(const op::WalkMessages& op) {
    walk_messages(buffers_.get<EdgeSet>(op.edges), op.walk.viewed(viewer()), aggregate_);
  }
  void run(const op::WalkSoftmax& op) {
    walk_softmax(buffers_.get<EdgeSet>(op.edges), op.walk.viewed(viewer()));
  }

  void run(const op::ScaleRows& op) {
    scale_rows(view(op.input), view(op.factors), view(op.divisors), view(op.output));
  }
  void run(const op::MultiplyEntries& op) {
    multiply_entries(view(op.left), view(op.right), view(op.output), op.accumulate);
  }
  void run(const op::CopyColumns& op) {
    copy_columns(view(op.input), op.input_column, view(op.output), op.output_column, op.width,
                 op.accumulate,
                 op.factor + (op.added_factor.size > 0 ? view(op.added_factor)[0] : 0));
  }

  void run(const op::TakeRows& op) { take_rows(view(op.whole), view(op.rows), view(op.part)); }
  void run(const op::AddRows& op) { add_rows(view(op.part), view(op.rows), view(op.whole)); }

  void run(const op::EncodeRows& op) {
    encode_rows(op.encoding, view(op.input), contents(op.mailbox));
  }
  void run(const op::DecodeRows& op) {
    decode_rows(op.wire, contents(op.mailbox), view(op.output));
  }

  void run(const op::Linear& op) {
    LinearJob job{.output = view(op.output), .epilogue = view(op.epilogue)};
    if (const SparseInput* sparse = if_sparse(op.terms.at(0).input)) {
      job.terms.push_back({{}, view(op.terms[0].weight)});
      sparse->multiply(aggregate_, job);
      return;
    }
    for (const auto& term : op.terms) job.terms.push_back({view(term.input), view(term.weight)});
    linear_(job);
  }

  void run(const op::LinearGradient& op) {
    std::vector<GradientTerm> terms;
    terms.reserve(op.terms.size());
    for (const auto& term : op.terms) {
      terms.push_back({view(term.output_gradient), view(term.weight), view(term.weight_gradient)});
    }
    if (SparseInput* sparse = if_sparse(op.input)) {
      for (const GradientTerm& term : terms) sparse->set_weight_gradient(aggregate_, term);
      return;
    }
    linear_gradient_({view(op.input), std::move(terms), view(op.input_gradient), op.relu_scale,
                      view(op.addend)});
  }

  void run(const op::Activate& op) {
    const Epilogue epilogue = view(op.epilogue);
    if (const SparseInput* sparse = if_sparse(op.input)) {
      buffers_.get<SparseInput>(op.output).drop_from(*sparse, epilogue.activation.dropout,
                                                     epilogue.dataset_rows);
      return;
    }
    apply_epilogue(view(op.input), view(op.output), epilogue);
  }

  void run(const op::ActivateGradient& op) {
    mask_gradient(view(op.gradient), view(op.activations), op.relu_scale);
  }
  void run(const op::Norm& op) { run_norm(op.viewed(viewer())); }
  void run(const op::Nonlinear& op) { run_nonlinear(op.viewed(viewer())); }
  void run(const op::Blend& op) {
    const auto blend = op.viewed(viewer());
    for (Count at = 0; at < op.runs * op.run; ++at) blend(at / op.run, at % op.run);
  }
  void run(const op::MultiplyWeights& op) { multiply_weights(op.viewed(viewer())); }
  void run(const op::SumColumns& op) { sum_columns(view(op.input), view(op.sums)); }
  void run(const op::CrossEntropy& op) {
    view(op.loss)[0] = static_cast<float>(
        cross_entropy(view(op.logits), view(op.labels), view(op.class_weights), op.scale));
  }
  void run(const op::BinaryCrossEntropy& op) {
    view(op.loss)[0] = static_cast<float>(
        binary_cross_entropy(view(op.logits), view(op.answers), view(op.yes_weights), op.scale));
  }
  void run(const op::Classify& op) {
    classify(view(op.logits), view(op.classes), view(op.probabilities));
  }
  void run(const op::AdamStep& op) {
    adam_step(op.coefficients, view(op.gradients), view(op.first_moments), view(op.second_moments),
              view(op.weights));
  }

  Precision precision_;
  std::string kernel_name_;
  AggregationKernel aggregate_;
  void (*linear_)(const LinearJob&);
  void (*linear_gradient_)(const LinearGradientJob&);
  BufferTable<OwnedMatrix, SparseInput, std::vector<float>, std::vector<std::int64_t>, ScaledEdges,
              EdgeSet, Mapping>
      buffers_;
  std::unordered_map<Phase, double> seconds_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(const std::string& kernel, Precision precision) {
  if (kernel == "xsmm" && precision != Precision::fp32)
    throw InputError(
        "the xsmm kernel takes only float32; use --kernel auto with --precision mixed");
  return std::make_unique<CpuDevice>(kernel, precision);
}

}  // namespace halognn
