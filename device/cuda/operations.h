// Turns a device's operations into launches on one GPU.
#pragma once

#include <optional>

#include "dense/cuda/products.h"
#include "device/cuda/buffers.h"
#include "device/cuda/phase_timer.h"
#include "device/open.h"

namespace halognn::gpu {

class Operations {
 public:
  Operations(Context& context, Buffers& buffers, const DeviceOptions& options);

  // They run as one batch, and neighbours may share a pass over memory.
  void run_all(std::span<const Op> operations);
  double seconds_in(Phase phase) { return timer_.seconds_in(phase); }

 private:
  // Runs both in one pass, if it can.
  bool run_together(const Op& first, const Op& second);

  void run(const op::Reshape& op);
  void run(const op::Aggregate& op);
  void run(const op::HideLinks& op);
  void run(const op::WalkMessages& op);
  void run(const op::WalkAttention& op);
  void run(const op::FindTerms& op);
  void run(const op::CopyColumns& op);
  void run(const op::CopyColumn& op);
  void run(const op::TakeRows& op);
  void run(const op::AddRows& op);
  void run(const op::ScaleRows& op);
  void run(const op::MultiplyEntries& op);
  void run(const op::EncodeRows& op);
  void run(const op::DecodeRows& op);
  void run(const op::Linear& op);
  void run(const op::LinearGradient& op, const FloatRange& column_sums = {});
  void run(const op::Activate& op);
  void run(const op::ActivateGradient& op);
  void run(const op::Norm& op);
  void run(const op::Nonlinear& op);
  void run(const op::Blend& op);
  void run(const op::MultiplyWeights& op);
  void run(const op::SumColumns& op);
  void run(const op::CrossEntropy& op);
  void run(const op::BinaryCrossEntropy& op);
  void run(const op::TargetLoss& op);
  void run(const op::LinkLoss& op);
  void run(const op::Classify& op);
  void run(const op::AdamStep& op);

  Context& context_;
  Buffers& view_;
  std::optional<Cusparse> cusparse_;
  Products products_;
  PhaseTimer timer_;
};

}  // namespace halognn::gpu
