#include "program/layouts.h"

#include "base/slab_matrix.h"

namespace halognn {
namespace {

// Products and copies read a packed matrix as it is. It pays only if it has a product to serve.
bool suits_readers(const Program& program, const std::vector<std::vector<Value>>& readers,
                   Value value) {
  std::vector<Value> holders{value};
  bool is_multiplied = false;
  while (!holders.empty()) {
    const Value held = holders.back();
    holders.pop_back();
    for (const Value reader : readers[held.node]) {
      if (std::holds_alternative<node::Take>(program[reader].operation)) {
        holders.push_back(reader);
        continue;
      }
      const auto* total = std::get_if<node::Combine>(&program[reader].operation);
      if (total == nullptr || program[reader].has_typed_sums()) return false;
      for (const node::Term& term : total->terms) {
        if (term.input != held) continue;
        if (!term.weights && !term.is_copy()) return false;
        is_multiplied |= !term.is_copy();
      }
    }
  }
  return is_multiplied;
}

// Each slab adds to the gradient of a summed term's input, which is cheap only if that is packed.
bool can_be_sliced(const Program& program, const Node& node, bool trains) {
  const auto* total = std::get_if<node::Combine>(&node.operation);
  if (total == nullptr || node.has_typed_sums()) return false;
  return std::ranges::all_of(total->terms, [&](const node::Term& term) {
    const Node& input = program[term.input];
    if (term.is_copy()) return term.width == node.width;
    return term.weights && (term.sums.empty() || !trains || input.packed || !input.learns);
  });
}

// Where a sum leaves half of the rows or fewer, the product is better made after it.
void move_sums_first(const Program& program, Node& node) {
  auto* total = std::get_if<node::Combine>(&node.operation);
  if (total == nullptr || node.rows.vertices == Vertices{}) return;
  for (node::Term& term : total->terms) {
    const Node& input = program[term.input];
    if (term.sums.size() == 1 && !term.sums[0].own_share && input.packed &&
        input.rows.vertices == Vertices{} && input.width <= node.width)
      term.first_sum = std::exchange(term.sums, {})[0];
  }
}

}  // namespace

void choose_layouts(Program& program, const LayoutFacts& facts) {
  const std::vector<std::vector<Value>> readers = program.readers();
  // Without gradients no value lives long, so one of a single slab would save nothing.
  const Count narrowest = facts.trains ? slab_columns : slab_columns + 1;
  for (Value value{0}; value.node < std::ssize(program.nodes); ++value.node) {
    Node& node = program.nodes[value.node];
    if (node.constant || node.width < narrowest) continue;
    const auto* take = std::get_if<node::Take>(&node.operation);
    node.packed = take != nullptr
                      ? program[take->input].packed
                      : node.finish.activation == Nonlinearity::relu &&
                            node.rows.kind == RowSet::Kind::nodes && value != facts.dense &&
                            suits_readers(program, readers, value);
    if (facts.slices) move_sums_first(program, node);
    // The logits of an exact pass are used as they come, so they are never held whole.
    const bool is_used_in_slabs = value == program.output() && !facts.trains;
    node.in_slabs = facts.slices && can_be_sliced(program, node, facts.trains) &&
                    (is_used_in_slabs || (node.packed && !needs_of(node).sums.empty()));
  }
}

std::vector<Columns> slabs_of(Count width) {
  std::vector<Columns> slabs;
  for (Count first = 0; first < width; first += slab_columns)
    slabs.push_back({first, std::min(slab_columns, width - first)});
  return slabs;
}

}  // namespace halognn
