// The planner's second half, which turns a program into lists of steps and the memory that they
// need. Making a plan touches no device and sends nothing.
#pragma once

#include <functional>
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
  Value kept;  // If set, the buffer outlasts every pass, and has no slot.
  Count slot = -1;
};

struct Step {
  std::string text;
  // It may use no other buffers. One that it adds to is among the writes.
  std::vector<BufferId> reads;
  std::vector<BufferId> writes;
  std::function<void(StepContext&)> run;
  // The first write may take the slot of this read, if no later step needs it.
  BufferId reusable;
  bool is_copy = false;  // It is skipped if it does take that slot.
  bool is_collective = false;
  Count layer = 0;
};

struct Slot {
  Count rows = 0;
  Count width = 0;

  auto operator<=>(const Slot&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Plan {
  std::vector<PlannedBuffer> buffers;
  std::vector<Step> steps;
  std::vector<std::pair<Value, BufferId>> results;  // They hold their slots to the end.
  std::vector<Slot> slots;
  // These make what the steps keep between passes, such as the buffers of an exchange.
  std::vector<std::function<void(StepContext&)>> openings;
  double opened_floats = 0;  // A lower bound on that.

  [[nodiscard]] BufferId result(Value value) const;
};

struct PlanFacts {
  bool trains = false;
  ExchangeOptions exchange;
  // The rest concern this rank alone, so they may change no step that is collective.
  std::function<Count(const RowSet&)> rows;
  std::set<Value> known;  // Constants that an earlier run has made.
};

struct Plans {
  Program program;
  Plan setup;     // Makes the constants, once.
  Plan training;  // It has no steps unless the model trains.
  // An exact pass without dropout. It evaluates a model that trains, and then uses the training
  // plan's slots and openings, or else it predicts.
  Plan exact;
  std::vector<Value> kept;  // The inputs and constants that those two read, and sparse dropouts.

  [[nodiscard]] const Plan& main() const { return training.steps.empty() ? exact : training; }
  // Ranks that differ in this would wait for each other for ever.
  [[nodiscard]] std::uint64_t fingerprint() const;
};

// The program must have been rewritten.
Plans plans_of(Program program, const PlanFacts& facts);

// Lower bounds on the bytes that a rank's device holds for a model, beside the graph.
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
                      const std::vector<Parameter>& parameters, Precision precision);

// For a person to read.
std::string to_text(const Plans& plans, const PlannedBytes& bytes, Precision precision);

}  // namespace halognn
