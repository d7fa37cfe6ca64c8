// Adds steps to a plan. It has the steps that the forward and the backward pass share.
#pragma once

#include "program/step_context.h"

namespace halognn {

// A matrix that several steps add to. The first of them sets it, so nothing has to be cleared.
struct Total {
  RowSet rows;
  Count width = 0;
  BufferId buffer;
  Count columns_written = 0;
  bool borrowed = false;  // So far it is another value's buffer, which must not change.
};

class PlanWriter {
 public:
  PlanWriter(const Program& source, const PlanFacts& known, Purpose wanted)
      : program(source), facts(known), purpose(wanted), values_(source.nodes.size()) {}

  const Program& program;
  const PlanFacts& facts;
  const Purpose purpose;
  Plan plan;
  Count layer = 0;                         // The steps that are added belong to it.
  std::map<Count, BufferId> first_sums;    // The result of each Term::first_sum, by its number.
  std::map<Value, BufferId> source_terms;  // Those of each GAT node.

  // Null for no value. One that this plan has not made is a kept one.
  BufferId operator[](Value value);
  void set(Value value, BufferId buffer) { values_[value.node] = buffer; }

  BufferId new_buffer(const RowSet& rows, Count width);
  // These two are packed if the value is, or the other buffer.
  BufferId buffer_for(Value value);
  BufferId like(BufferId other, std::optional<RowSet> rows = {});
  // Whether the setup is all that reads these features.
  [[nodiscard]] bool may_overwrite(Value value) const;
  [[nodiscard]] PlannedBuffer shape(BufferId buffer) const { return plan.buffers[buffer.index]; }
  [[nodiscard]] Total total_for(Value value) const {
    return {program[value].rows, program[value].width};
  }
  [[nodiscard]] std::string name(const Weights& weights) const;

  // Null buffers are left out.
  Step& add(std::string text, std::vector<BufferId> reads, std::vector<BufferId> writes,
            std::function<void(StepContext&)> run);
  void open(std::function<void(StepContext&)> opening) {
    plan.openings.push_back(std::move(opening));
  }
  // For a node's state, which an evaluation shares with training. `floats` is a lower bound on it.
  void open_node(double floats, std::function<void(StepContext&)> opening);
  [[nodiscard]] SumKey key_of(const node::Sum& sum, Count width) const {
    return {sum.number, purpose, width};
  }
  [[nodiscard]] double entries(const RowSet& rows, Count width) const {
    return static_cast<double>(facts.rows(rows)) * static_cast<double>(width);
  }

  // A buffer with the same content, which the caller may change. It costs nothing if the original
  // is not needed again.
  BufferId own(BufferId original);

  // A dense matrix of some of the columns, which may be the original.
  BufferId columns_of(BufferId whole, const Columns& columns);
  void put_columns(BufferId part, BufferId whole, const Columns& columns);
  void hand_over(BufferId logits, const Columns& columns);

  struct Target {
    BufferId buffer;
    bool accumulate;
  };
  // Where the next step writes its part of a total, which covers all columns unless it says fewer.
  Target into(Total& total, std::optional<Count> columns = {});

  void add_buffer(Total& total, BufferId buffer) {
    add_copy(total, buffer, {.width = total.width}, Way::forward);
  }
  // Backward, these two apply the transpose.
  void add_copy(Total& total, BufferId input, const node::Term& term, Way way);
  void add_sums(Total& total, BufferId input, std::vector<node::Sum> sums, Way way);

  // The rows of a term's sums, if they leave some of this rank's nodes out.
  [[nodiscard]] std::optional<RowSet> fewer_rows(const node::Term& term) const;
  BufferId take_rows(BufferId whole, const RowSet& rows);
  void add_rows(Total& total, BufferId part);

 private:
  void add_sum(Total& total, BufferId input, const node::Sum& sum, Way way);
  void add_own_share(Total& total, BufferId input, const node::Sum& sum, Way way);
  void open_places(const RowSet& part, const RowSet& whole);

  std::vector<BufferId> values_;
};

}  // namespace halognn
