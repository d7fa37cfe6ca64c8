// The planner's second half, which turns a program into lists of steps and the memory that they
// need. Making a plan touches no device and sends nothing.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "base/precision.h"
#include "comm/halo/exchange_options.h"
#include "program/program.h"

namespace halognn {

struct StepContext;

// A matrix that one step makes, and later ones read or add to. Several buffers share a slot.
struct BufferId {
  Count index = -1;

  explicit operator bool() const { return index >= 0; }
  bool operator==(const BufferId&) const = default;
};

struct PlannedBuffer {
  RowSet rows;
  Count width = 0;
  Value kept;                     // If set, the buffer outlasts every pass, and has no slot.
  std::optional<double> density;  // If set, it is packed, and this share should be non-zero.
  Count slot = -1;
  Count row_count = 0;  // On this rank. It is set with the slot.
};

struct Step {
  std::string text;
  // It may use no other buffers. One that it adds to is among the writes. It must set the
  // whole of a new output, since a slot holds whatever its last user left.
  std::vector<BufferId> reads;
  std::vector<BufferId> writes;
  std::function<void(StepContext&)> run;
  // The first write may take the slot of this read, if no later step needs it. That is how a
  // gradient overwrites its activations.
  BufferId reusable;
  bool is_copy = false;  // It is skipped if it does take that slot.
  bool is_collective = false;
  Count layer = 0;
  // If set, this completes the first write with the rows of other ranks, as late as it can.
  std::function<void(StepContext&)> arrival;
  std::vector<BufferId> starts;  // The writes that take over a slot, and so give it their shape.

  [[nodiscard]] bool uses(BufferId id) const {
    return std::ranges::count(reads, id) + std::ranges::count(writes, id) > 0;
  }
};

struct Plan {
  std::vector<PlannedBuffer> buffers;
  std::vector<Step> steps;
  std::vector<std::pair<Value, BufferId>> results;  // They hold their slots to the end.
  std::set<std::pair<SumRule, Reach>> reaches;  // The ranks must plan these before it is opened.
  // These make what the steps keep between passes, such as the buffers of an exchange.
  std::vector<std::function<void(StepContext&)>> openings;
  double opened_floats = 0;  // A lower bound on that.

  [[nodiscard]] BufferId result(Value value) const;
};

struct PlanFacts {
  bool trains = false;
  ExchangeOptions exchange;
  bool has_peers = false;
  bool gives_embeddings = false;
  float hidden_share = 0;       // Of the links, in each training pass.
  bool keeps_features = false;  // Another model may need them.
  // The rest concern this rank alone, so they may change no step that is collective.
  std::function<Count(const RowSet&)> rows;
  Precision precision = Precision::fp32;
  std::set<Value> known;  // Constants that an earlier run has made.
};

// The two forms of one rewritten program, with the rows and the layouts that each pass needs.
struct Programs {
  std::optional<Program> training;
  // It evaluates a model that trains, or else it predicts.
  std::optional<Program> exact;

  [[nodiscard]] const Program& main() const { return training ? training.value() : exact.value(); }
};

struct Plans {
  Program program;
  Plan setup;  // Makes the constants once, such as the first layer's mean of the features.
  // Each of these has no steps if it has no program. An exact pass has no dropout.
  Plan training;
  Plan exact;
  std::vector<Value> kept;  // The inputs and constants that those two read, and sparse dropouts.
  // The bytes of the setup's slots, and of those that the other two share.
  std::vector<Count> setup_slots;
  std::vector<Count> slots;

  // Ranks that differ in this would wait for each other for ever.
  [[nodiscard]] std::uint64_t fingerprint() const;
};

Plans plans_of(const Programs& programs, const PlanFacts& facts);

// The bytes that a rank's device holds for a model, beside the graph.
struct PlannedBytes {
  double kept = 0;
  double slots = 0;
  double opened = 0;
  double weights = 0;
  double setup = 0;  // All that is held while the constants are made.

  [[nodiscard]] double peak() const { return std::max(setup, kept + slots + opened + weights); }
};

// The parameters have this rank's shapes.
PlannedBytes bytes_of(const Plans& plans, const PlanFacts& facts,
                      const std::vector<Parameter>& parameters);

// For a person to read.
std::string to_text(const Plans& plans, const PlannedBytes& bytes);

}  // namespace halognn
