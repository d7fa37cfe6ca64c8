// What a running step sees: the device, and what the plan's names stand for on this rank.
#pragma once

#include <map>
#include <optional>

#include "comm/distributed_graph.h"
#include "comm/edges/edge_softmax.h"
#include "program/plan.h"

namespace halognn {

// What a node's steps keep between passes.
struct NodeState {
  std::vector<Floats> arrays;
  std::optional<MessagePassing> messages;
  std::optional<EdgeSoftmax> softmax;
};

struct BoundWeights {
  FloatRange values;
  FloatRange gradient;
};

struct StepContext {
  Device& device;
  DistributedGraph& graph;
  std::uint64_t seed;
  ExchangeOptions exchange;
  Integers dataset_rows;

  std::vector<BoundWeights> parameters;
  std::vector<BoundWeights> derived;
  std::map<Value, Matrix> kept;
  std::vector<Matrix> slots;
  std::map<Value, NodeState> nodes;
  std::map<Count, Aggregator> sums;  // By their numbers.
  Floats zeros;                      // One for each node, if a step needs them.

  Pass pass;
  // Replaces the logits by the gradient of the loss.
  std::function<void(MatrixId)> find_loss;
  std::function<void()> later_layers_done;
  const Plan* plan = nullptr;
  const Step* step = nullptr;

  [[nodiscard]] const Matrix& matrix_of(const Plan& owner, BufferId id) const {
    const PlannedBuffer& buffer = owner.buffers[id.index];
    return buffer.kept ? kept.at(buffer.kept) : slots[buffer.slot];
  }
  // Slots are shared by what the steps declare, so any other use is a fault.
  MatrixId operator[](BufferId id) const {
    if (!id) return {};
    if (std::ranges::count(step->reads, id) + std::ranges::count(step->writes, id) == 0)
      throw std::logic_error("the step '" + step->text +
                             "' uses a buffer that it does not declare");
    return matrix_of(*plan, id);
  }

  [[nodiscard]] FloatRange values(const Weights& weights) const { return bound(weights).values; }
  [[nodiscard]] FloatRange gradient(const Weights& weights) const {
    return bound(weights).gradient;
  }
  [[nodiscard]] Activation activation(const Finish& finish) const {
    const Dropout dropout{pass.training ? finish.dropout : 0,
                          derive_key(seed, SeedUse::dropout, pass.epoch, finish.site)};
    return {finish.activation == Nonlinearity::relu, dropout};
  }
  void submit(const Op& operation) const { device.submit(operation); }

 private:
  [[nodiscard]] BoundWeights bound(const Weights& weights) const {
    if (!weights) return {};
    const BoundWeights& whole = (weights.derived ? derived : parameters)[weights.index];
    const Count size = whole.values.size / weights.parts;
    return {whole.values.part(weights.part * size, size),
            whole.gradient.part(weights.part * size, size)};
  }
};

}  // namespace halognn
