// What a running step sees: the device, and what the plan's names stand for on this rank.
#pragma once

#include <map>
#include <optional>

#include "comm/distributed_graph.h"
#include "comm/edges/edge_attention.h"
#include "comm/edges/message_passing.h"
#include "comm/pairs/pair_graph.h"
#include "program/layouts.h"
#include "program/plan.h"

namespace halognn {

// What a node's steps keep between passes.
struct NodeState {
  std::vector<Floats> arrays;
  std::optional<MessagePassing> messages;
  std::optional<EdgeAttention> attention;
};

struct BoundWeights {
  FloatRange values;
  FloatRange gradient;
};

enum class Purpose { setup, training, exact };

// A sum's number comes first, since it orders the delayed rows. Each width of slab has an exchange.
using SumKey = std::tuple<Count, Purpose, Count>;

// Takes the logits of some columns, for the rows that the pass has.
using LogitsReader = std::function<void(MatrixId logits, const Columns& columns)>;

struct StepContext {
  Device& device;
  DistributedGraph& graph;
  std::uint64_t seed;
  std::span<const GlobalId> all_dataset_rows;

  std::vector<BoundWeights> parameters;
  std::vector<BoundWeights> derived;
  std::map<Value, Matrix> kept;
  std::vector<Matrix> slots;
  std::map<Value, NodeState> nodes;
  std::map<SumKey, Aggregator> sums;
  std::map<Goal, PairGraph> pairs;
  std::map<Vertices, Integers> dataset_rows;
  std::map<std::pair<Vertices, Vertices>, Integers> places;  // Of one set's rows in another's.
  Floats zeros;  // One for each node, if a step needs them.

  Pass pass;
  // Replaces the logits by the gradient of the loss. It gets none if the pairs hold the scores.
  std::function<void(MatrixId)> find_loss;
  std::function<void()> later_layers_done;
  LogitsReader read_logits;
  const Plan* plan = nullptr;
  const Step* step = nullptr;

  [[nodiscard]] const Matrix& matrix_of(const Plan& owner, BufferId id) const {
    const PlannedBuffer& buffer = owner.buffers[id.index];
    return buffer.kept ? kept.at(buffer.kept) : slots[buffer.slot];
  }
  // Slots are shared by what the steps declare, so any other use is a fault.
  MatrixId operator[](BufferId id) const {
    if (!id) return {};
    if (!step->uses(id))
      throw std::logic_error("the step '" + step->text +
                             "' uses a buffer that it does not declare");
    return matrix_of(*plan, id);
  }

  void open_dataset_rows(const Vertices& set) {
    if (dataset_rows.contains(set)) return;
    const std::vector<LocalId>* some = graph.demand().list(set);
    dataset_rows[set] = device.integers(
        some != nullptr ? picked(all_dataset_rows, *some)
                        : std::vector(all_dataset_rows.begin(), all_dataset_rows.end()));
  }
  [[nodiscard]] IntegersId rows_for(const Finish& finish, const Vertices& set) const {
    return finish.dropout > 0 ? dataset_rows.at(set).id() : IntegersId{};
  }
  [[nodiscard]] IntegersId places_of(const RowSet& part, const RowSet& whole) const {
    if (part.kind == RowSet::Kind::touched_nodes) return graph.rows_of(part.rule).vertices;
    if (part.kind == RowSet::Kind::typed_nodes) return graph.rows_of_type(part.type).vertices;
    return places.at({part.vertices, whole.vertices});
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
    const Count row = weights.taken_outputs == 0 ? 0 : size / weights.outputs;
    const Count first = weights.part * size + weights.first_output * row;
    const Count taken = weights.taken_outputs == 0 ? size : weights.taken_outputs * row;
    return {whole.values.part(first, taken), whole.gradient.part(first, taken)};
  }
};

}  // namespace halognn
