// The steps that compute a total of products, sums and copies, and that end a node.
#pragma once

#include "program/plan_writer.h"

namespace halognn {

// The biases, activation and dropout that are applied as a node's rows are stored.
struct NodeEnding {
  std::string text;  // Each of its parts follows a comma.
  std::function<op::Epilogue(StepContext&)> epilogue = [](StepContext& /*on*/) {
    return op::Epilogue{};
  };
};

// What a total leaves for the norm that reads it to add, in the pass that the norm makes anyway.
struct Remainder {
  BufferId residual;
  NodeEnding ending;
};

class TotalRule {
 public:
  TotalRule(PlanWriter& writer, Value self);

  NodeEnding ending_of(const node::Combine& combine);
  // Applies an ending in a pass of its own.
  BufferId finished(BufferId input, const NodeEnding& ending);

  // Returns the buffer of the value, or null for logits that it has handed over. It may use a
  // `remainder` that it is given.
  BufferId write(const node::Combine& combine, Remainder* remainder);

 private:
  BufferId write_in_slabs(const node::Combine& combine);
  void end_slab(BufferId sums, const Columns& slab, const NodeEnding& ending, BufferId output);
  BufferId sum_in_slabs(const node::Term& term, BufferId output);

  // `messages`, if it is given, is the product of the first term that has sums.
  BufferId total_of(const std::vector<node::Term>& terms, Count width, BufferId messages = {});
  BufferId product(const std::vector<node::Term>& terms, const std::vector<BufferId>& inputs,
                   BufferId output, const NodeEnding& ending, BufferId addend = {},
                   Count first_column = 0);
  BufferId product(const node::Term& term, Count width, BufferId input = {});
  void add_term(Total& total, const node::Term& term, BufferId messages);
  void open_sums(const node::Term& term, const RowSet& rows, Count width);
  [[nodiscard]] bool is_product(const node::Term& term) const {
    return term.weights && term.sums.empty() && !out_.program[term.input].sparse;
  }
  std::vector<BufferId> inputs_of(const std::vector<node::Term>& terms);

  PlanWriter& out_;
  Value self_;
  const Node& node_;
  Finish finish_;
};

}  // namespace halognn
