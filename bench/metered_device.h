// Wraps a device, to time each operation and count its flops and bytes.
#pragma once

#include <fmt/format.h>

#include <unordered_map>

#include "bench/measurement.h"
#include "device/forwarding_device.h"

namespace halognn {

class MeteredDevice final : public ForwardingDevice {
 public:
  using ForwardingDevice::ForwardingDevice;

  // Counting reads every operand, to leave out the flops of its zeros. That spoils the times.
  void count_work(bool counting) { counting_ = counting; }
  // The operations since the last call.
  std::vector<Measurement> take() { return std::exchange(operations_, {}); }

  Matrix zero_matrix(Count rows, Count columns) override;
  Matrix sparse_matrix(SparseMatrix matrix) override;
  Floats floats(std::vector<float> values) override;
  Integers integers(std::vector<std::int64_t> values) override {
    return inner().integers(std::move(values));
  }
  Adjacency adjacency(ScaledEdges edges) override;
  Edges edge_set(EdgeSet edges) override;
  Mailbox mailbox(Count bytes) override { return inner().mailbox(bytes); }

  void submit(const Op& operation) override;

 private:
  struct Shape {
    Count rows = 0;
    Count columns = 0;
    double entries = 0;  // Those that are stored, or the edges that are summed.
    bool sparse = false;
    bool packed = false;
  };

  // The inner device owns the buffers.
  void release(std::uint32_t /*id*/) noexcept override {}

  [[nodiscard]] double bytes_of(MatrixId matrix) const;
  [[nodiscard]] Count width_of(MatrixId matrix) const { return shapes_.at(matrix.id).columns; }
  [[nodiscard]] double density_of(MatrixId matrix) const;
  [[nodiscard]] Measurement pass(const char* name, MatrixId matrix, int crossings) const;

  static Measurement work_of(const op::Reshape& /*op*/) { return {}; }
  Measurement work_of(const op::Aggregate& op);
  Measurement work_of(const op::WalkMessages& op);
  Measurement work_of(const op::WalkAttention& op);
  Measurement work_of(const op::FindTerms& op) {
    return pass("attention terms", op.values, op.values_gradient ? 3 : 1);
  }
  Measurement work_of(const op::Linear& op);
  Measurement work_of(const op::LinearGradient& op);
  Measurement work_of(const op::AdamStep& op);
  Measurement work_of(const op::CopyColumns& op) {
    return {fmt::format("copy {}", op.width), 0, 0,
            (op.accumulate ? 3 : 2) * bytes_of(op.output) * ratio(op.width, width_of(op.output))};
  }
  Measurement work_of(const op::TakeRows& op) { return pass("take rows", op.part, 2); }
  Measurement work_of(const op::AddRows& op) { return pass("add rows", op.part, 3); }
  Measurement work_of(const op::ScaleRows& op) {
    return pass("scale", op.output, op.divisors ? 3 : 2);
  }
  Measurement work_of(const op::MultiplyEntries& op) {
    return pass("multiply", op.output, op.accumulate ? 4 : 3);
  }
  Measurement work_of(const op::Norm& op) {
    constexpr std::array crossings_by_step{1, 1, 1, 1, 2};
    const int written = op.residual || op.input_bias.size > 0 ? 1 : 0;
    Measurement work =
        pass("norm", op.input, crossings_by_step.at(static_cast<std::size_t>(op.step)) + written);
    work.bytes += bytes_of(op.output) + bytes_of(op.residual);
    return work;
  }
  Measurement work_of(const op::Nonlinear& op) {
    return pass("activation", op.input, op.backward ? 3 : 2);
  }
  static Measurement work_of(const op::Blend& op) {
    return {"blend weights", 0, 0, 2 * sizeof(float) * static_cast<double>(op.runs * op.run)};
  }
  static Measurement work_of(const op::MultiplyWeights& op) {
    return {"multiply weights", 0, 2 * static_cast<double>(op.rows * op.depth * op.columns),
            sizeof(float) * static_cast<double>(op.left.size + op.right.size + op.result.size)};
  }
  Measurement work_of(const op::EncodeRows& op) { return pass("encode", op.input, 2); }
  Measurement work_of(const op::DecodeRows& op) { return pass("decode", op.output, 2); }
  Measurement work_of(const op::Activate& op) {
    return {
        fmt::format("epilogue {}", width_of(op.input)), 0, 0,
        bytes_of(op.input) + bytes_of(op.output) * ratio(width_of(op.input), width_of(op.output))};
  }
  Measurement work_of(const op::ActivateGradient& op) {
    return pass("mask", op.gradient, op.packed_result ? 1 : 3);
  }
  Measurement work_of(const op::SumColumns& op) { return pass("bias gradient", op.input, 1); }
  Measurement work_of(const op::CrossEntropy& op) { return pass("loss", op.logits, 1); }
  Measurement work_of(const op::BinaryCrossEntropy& op) { return pass("loss", op.logits, 2); }
  Measurement work_of(const op::TargetLoss& op) { return pass("loss", op.logits, 2); }
  Measurement work_of(const op::LinkLoss& op) {
    return {"loss", 0, 0, 2 * sizeof(float) * shapes_.at(op.pairs.scores.id).entries};
  }
  Measurement work_of(const op::CopyColumn& op) { return pass("copy", op.matrix, 2); }
  Measurement work_of(const op::HideLinks& op) {
    return {"hide links", 0, 0, 2 * sizeof(float) * shapes_.at(op.room.id).entries};
  }
  Measurement work_of(const op::Classify& op) { return pass("classify", op.logits, 1); }

  bool counting_ = false;
  std::unordered_map<std::uint32_t, Shape> shapes_;
  std::vector<Measurement> operations_;
};

}  // namespace halognn
