#include "program/rewrites.h"

namespace halognn {
namespace {

// One pass over a program. A node may take over the work of an input that nothing else reads.
class Rewrite {
 public:
  explicit Rewrite(Program& program) : program_(program), readers_(program.readers()) {}
  Rewrite(const Rewrite&) = delete;
  Rewrite& operator=(const Rewrite&) = delete;

  // A product commutes with a sum, so the sum can run at the narrower of the two widths. A constant
  // sum is made once for all epochs, which is cheaper still. Stored delayed rows have the widths
  // that this rule gives.
  void move_products_before_sums(const Node& reader, node::Term& term, bool trains) const {
    while (const node::Term* sum = term.weights ? program_[term.input].lone_sum() : nullptr) {
      const Node& summed = program_[term.input];
      const bool pays = is_private(term.input, reader) && !(summed.constant && trains) &&
                        summed.width >= reader.width;
      if (!summed.sparse && !pays) return;
      term.sums.insert(term.sums.begin(), sum->sums.begin(), sum->sums.end());
      term.input = sum->input;
    }
  }

  // A total of totals becomes one, so that its products share a pass over memory.
  void merge_totals(const Node& reader, node::Combine& total) const {
    for (node::Term& term : std::exchange(total.terms, {})) {
      Node& input = program_.nodes[term.input.node];
      auto* inner = std::get_if<node::Combine>(&input.operation);
      if (!program_.adds_whole_input(term, reader.width) || inner == nullptr ||
          !input.finish.is_empty() || !may_absorb(reader, term.input)) {
        total.terms.push_back(std::move(term));
        continue;
      }
      std::ranges::move(inner->terms, std::back_inserter(total.terms));
      std::ranges::copy(inner->biases, std::back_inserter(total.biases));
      total.constant += inner->constant;
      input.operation = node::Removed{};
    }
  }

  // Totals and norms apply ReLU as they store their rows, and any activation can apply dropout.
  void fuse_finish(Node& reader, Value value) const {
    Node& input = program_.nodes[value.node];
    const bool takes_relu = std::holds_alternative<node::Combine>(input.operation) ||
                            std::holds_alternative<node::Normalise>(input.operation);
    const bool only_drops = reader.finish.activation == Nonlinearity::none;
    const bool fits =
        only_drops ? input.finish.activation != Nonlinearity::none && input.finish.dropout == 0
                   : reader.finish.activation == Nonlinearity::relu && takes_relu &&
                         input.finish.is_empty();
    if (!fits || !may_absorb(reader, value)) return;
    if (only_drops) reader.finish.activation = input.finish.activation;
    reader.operation = std::exchange(input.operation, node::Removed{});
  }

 private:
  [[nodiscard]] bool is_private(Value value, const Node& reader) const {
    return readers_[value.node].size() == 1 && program_[value].layer == reader.layer;
  }
  // A constant stays apart from what changes, so that it is made only once.
  [[nodiscard]] bool may_absorb(const Node& reader, Value value) const {
    return is_private(value, reader) && program_[value].constant == reader.constant;
  }

  Program& program_;
  std::vector<std::vector<Value>> readers_;
};

void remove_unread(Program& program) {
  std::vector<bool> read(program.nodes.size());
  read[program.output().node] = true;
  for (Count at = std::ssize(program.nodes) - 1; at >= 0; --at) {
    if (!read[at]) program.nodes[at].operation = node::Removed{};
    for (const Value input : program.nodes[at].inputs()) read[input.node] = true;
  }
}

// Calls visit(node, total) for each node that is a total.
template <class Visit>
void for_each_total(Program& program, Visit visit) {
  for (Node& each : program.nodes) {
    if (auto* total = std::get_if<node::Combine>(&each.operation)) visit(each, *total);
  }
}

}  // namespace

Program rewritten(Program program, bool sparse, bool trains) {
  for (Node& each : program.nodes) each.sparse |= sparse && each.is_features;

  const Rewrite ordering(program);
  for_each_total(program, [&](const Node& reader, node::Combine& total) {
    for (node::Term& term : total.terms) ordering.move_products_before_sums(reader, term, trains);
  });
  remove_unread(program);

  const Rewrite fusing(program);
  for (Node& reader : program.nodes) {
    if (auto* total = std::get_if<node::Combine>(&reader.operation)) {
      fusing.merge_totals(reader, *total);
    } else if (const auto* activate = std::get_if<node::Activate>(&reader.operation)) {
      fusing.fuse_finish(reader, activate->input);
    }
  }

  Count sums = 0;
  for_each_total(program, [&](const Node& /*reader*/, node::Combine& total) {
    for (node::Term& term : total.terms) {
      for (node::Sum& sum : term.sums) sum.number = ++sums;
    }
  });
  return program;
}

}  // namespace halognn
