#include "device/cpu/cpu_device.h"

#include <fmt/format.h>

#include <cfenv>
#include <unordered_map>

#include "aggregate/cpu/attention.h"
#include "aggregate/cpu/edge_walks.h"
#include "aggregate/cpu/head_terms.h"
#include "aggregate/cpu/source_blocks.h"
#include "aggregate/kernels.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/owned_matrix.h"
#include "base/shared_tasks.h"
#include "base/stopwatch.h"
#include "dense/cpu/classification.h"
#include "dense/cpu/elementwise.h"
#include "dense/cpu/norm_passes.h"
#include "dense/cpu/packed_matrix.h"
#include "dense/cpu/picked_rows.h"
#include "dense/cpu/products.h"
#include "dense/cpu/row_passes.h"
#include "dense/cpu/wire_coding.h"
#include "dense/reference.h"
#include "device/buffer_table.h"
#include "device/cpu/sparse_input.h"

namespace halognn {
namespace {

// In a long run many moments, weights and gradients decay below 1e-38, where a processor may take a
// hundred times longer. From here on they count as zero, on every thread, present or future.
void flush_subnormals() {
#pragma omp parallel
  {
    std::fenv_t modes;
    std::fegetenv(&modes);
#if defined(__x86_64__)
    modes.__mxcsr |= 0x8040U;
#elif defined(__aarch64__)
    modes.__fpcr |= 1U << 24U;
#endif
    std::fesetenv(&modes);
  }
}

struct SummedEdges {
  ScaledEdges scaled;
  std::vector<std::uint8_t> kept;
  FloatsId weights_when_hiding;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(const std::string& kernel, Precision precision)
      : precision_(precision),
        kernel_name_(resolve_kernel_name(kernel)),
        aggregate_(find_kernel(kernel)),
        linear_(kernel == "reference" ? linear_reference : linear_cpu),
        linear_gradient_(kernel == "reference" ? linear_gradient_reference : linear_gradient_cpu) {
    flush_subnormals();
  }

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
  [[nodiscard]] bool packs() const override { return kernel_name_ != "reference"; }

  Matrix zero_matrix(Count rows, Count columns) override {
    return {*this, buffers_.keep(OwnedMatrix(rows, columns, precision_))};
  }
  Matrix dense_matrix(Count rows, Count columns, std::vector<float> values) override {
    constexpr Count values_at_once = 1 << 22;
    Matrix matrix = zero_matrix(rows, columns);
    const Count step = divide_up(values_at_once, std::max<Count>(columns, 1));
    for (Count first = 0; first < rows; first += step) {
      const auto part =
          std::span(values).subspan(first * columns, std::min(step, rows - first) * columns);
      view(matrix).write_rows(first, part);
      discard(std::as_writable_bytes(part));
    }
    return matrix;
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
    std::vector<std::uint8_t> kept = kept_edges_of(*edges.edges, edges.source_scale.span());
    return {*this, buffers_.keep(SummedEdges{std::move(edges), std::move(kept)})};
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
    const SlabMatrix held = any_view(matrix);
    const OwnedMatrix unpacked(held.packed ? held.rows : 0, held.columns);
    if (held.packed) apply_epilogue(held, unpacked.view(), {});
    (held.packed ? unpacked.view() : held).read_rows(0, values);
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

  SlabMatrix any_view(MatrixId matrix) {
    return matrix ? buffers_.get<OwnedMatrix>(matrix).view() : SlabMatrix{};
  }
  SlabMatrix view(MatrixId matrix) {
    if (any_view(matrix).packed) throw std::logic_error("an operation takes no packed matrix");
    return any_view(matrix);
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

  // A packed matrix has addresses for every entry, but touches only the pages that it fills.
  void run(const op::Reshape& op) {
    const SlabMatrix shape{nullptr, op.rows, op.columns, precision_, op.packed};
    auto& matrix = buffers_.get<OwnedMatrix>(op.matrix);
    const Count bytes = op.packed ? PackedMatrix::most_bytes(shape) : shape.bytes();
    if (matrix.reshape(shape, bytes) && !op.packed) clear_padding(matrix.view());
  }

  void run(const op::Aggregate& op) {
    const auto& [scaled, kept, hiding] = buffers_.get<SummedEdges>(op.adjacency);
    aggregate_({.adjacency = scaled.edges.get(),
                .input = view(op.input),
                .output = view(op.output),
                .edge_weights = hiding ? view(hiding) : scaled.weights,
                .source_scale = scaled.source_scale.span(),
                .destination_scale = scaled.destination_scale.span(),
                .accumulate = op.accumulate,
                .kept_edges = kept});
  }

  void run(const op::HideLinks& op) {
    auto& summed = buffers_.get<SummedEdges>(op.adjacency);
    summed.weights_when_hiding = op.hidden.share > 0 ? op.room : FloatsId{};
    if (op.hidden.share == 0) return;
    const Csr& edges = *summed.scaled.edges;
    const std::span<float> weights = view(op.room);
    const std::span<const GlobalId> sources = view(op.source_rows);
    const std::span<const GlobalId> destinations = view(op.destination_rows);
    share_rows(edges.rows(), 1024, [&, hidden = op.hidden](Count first, Count end) {
      for (Count row = first; row < end; ++row) {
        for (Count edge = edges.offsets[row]; edge < edges.offsets[row + 1]; ++edge)
          weights[edge] = scale_at(summed.scaled.weights, edge) *
                          hidden.factor(sources[edges.entries[edge]], destinations[row]);
      }
    });
  }

  void run(const op::WalkMessages& op) {
    walk_messages(buffers_.get<EdgeSet>(op.edges), op.walk.viewed(viewer()), aggregate_);
  }
  void run(const op::WalkAttention& op) {
    walk_attention(buffers_.get<EdgeSet>(op.edges), op.walk.viewed(viewer()));
  }
  void run(const op::FindTerms& op) { find_head_terms(op.viewed(viewer())); }

  void run(const op::ScaleRows& op) {
    scale_rows(view(op.input), view(op.factors), view(op.divisors), view(op.output));
  }
  void run(const op::MultiplyEntries& op) {
    multiply_entries(view(op.left), view(op.right), view(op.output), op.accumulate);
  }
  void run(const op::CopyColumns& op) {
    copy_columns(any_view(op.input), op.input_column, view(op.output), op.output_column, op.width,
                 op.accumulate,
                 op.factor + (op.added_factor.size > 0 ? view(op.added_factor)[0] : 0));
  }

  void run(const op::CopyColumn& op) {
    const SlabMatrix matrix = view(op.matrix);
    op.into_matrix ? matrix.write_rows(0, view(op.values)) : matrix.read_rows(0, view(op.values));
  }

  void run(const op::TakeRows& op) {
    take_rows(any_view(op.whole), view(op.rows), any_view(op.part), op.first_column);
  }
  void run(const op::AddRows& op) {
    add_rows(any_view(op.part), view(op.rows), any_view(op.whole));
  }

  void run(const op::EncodeRows& op) {
    encode_rows(op.encoding, view(op.input), contents(op.mailbox));
  }
  void run(const op::DecodeRows& op) {
    decode_rows(op.wire, contents(op.mailbox), view(op.output));
  }

  void run(const op::Linear& op) {
    LinearJob job{.output = any_view(op.output),
                  .epilogue = view(op.epilogue),
                  .addend = view(op.addend),
                  .first_column = op.first_column};
    if (const SparseInput* sparse = if_sparse(op.terms.at(0).input)) {
      job.terms.push_back({{}, view(op.terms[0].weight)});
      sparse->multiply(aggregate_, job);
      return;
    }
    for (const auto& term : op.terms)
      job.terms.push_back({any_view(term.input), view(term.weight)});
    linear_(job);
  }

  void run(const op::LinearGradient& op) {
    std::vector<GradientTerm> terms;
    terms.reserve(op.terms.size());
    for (const auto& term : op.terms) {
      terms.push_back(
          {any_view(term.output_gradient), view(term.weight), view(term.weight_gradient)});
    }
    if (SparseInput* sparse = if_sparse(op.input)) {
      for (const GradientTerm& term : terms) sparse->set_weight_gradient(aggregate_, term);
      return;
    }
    linear_gradient_({any_view(op.input), std::move(terms), any_view(op.input_gradient),
                      op.relu_scale, view(op.addend), op.accumulate});
  }

  void run(const op::Activate& op) {
    const Epilogue epilogue = view(op.epilogue);
    if (const SparseInput* sparse = if_sparse(op.input)) {
      buffers_.get<SparseInput>(op.output).drop_from(*sparse, epilogue.activation.dropout,
                                                     epilogue.dataset_rows);
      return;
    }
    apply_epilogue(any_view(op.input), any_view(op.output), epilogue, op.first_column);
  }

  void run(const op::ActivateGradient& op) {
    if (!op.packed_result)
      return mask_gradient(view(op.gradient), view(op.activations), op.relu_scale);
    pack_gradient({any_view(op.activations),
                   {},
                   any_view(op.packed_result),
                   op.relu_scale,
                   view(op.gradient),
                   op.accumulate},
                  op.first_column);
  }
  void run(op::Norm op) {
    const SlabMatrix output = any_view(std::exchange(op.output, {}));
    const SlabMatrix residual = any_view(std::exchange(op.residual, {}));
    SlabNormPass pass = op.viewed(viewer());
    pass.output = output;
    pass.residual = residual;
    run_norm(pass);
  }
  void run(const op::Nonlinear& op) { run_nonlinear(op.viewed(viewer())); }
  void run(const op::Blend& op) {
    const auto blend = op.viewed(viewer());
    for (Count at = 0; at < op.runs * op.run; ++at) blend(at / op.run, at % op.run);
  }
  void run(const op::MultiplyWeights& op) { multiply_weights(op.viewed(viewer())); }
  void run(const op::SumColumns& op) { sum_columns(any_view(op.input), view(op.sums)); }
  void run(const op::CrossEntropy& op) {
    view(op.loss)[0] = static_cast<float>(
        cross_entropy(view(op.logits), view(op.labels), view(op.class_weights), op.scale));
  }
  void run(const op::BinaryCrossEntropy& op) {
    view(op.loss)[0] = static_cast<float>(
        binary_cross_entropy(view(op.logits), view(op.answers), view(op.yes_weights), op.scale));
  }
  void run(const op::TargetLoss& op) {
    view(op.loss)[0] =
        static_cast<float>(target_loss(view(op.logits), view(op.targets), op.absolute, op.scale));
  }
  void run(const op::LinkLoss& op) {
    view(op.loss)[0] = static_cast<float>(link_loss(op.pairs.viewed(viewer())));
  }
  void run(const op::Classify& op) {
    classify(view(op.logits), op.first_column, view(op.classes), view(op.probabilities),
             view(op.largest));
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
  BufferTable<OwnedMatrix, SparseInput, std::vector<float>, std::vector<std::int64_t>, SummedEdges,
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
