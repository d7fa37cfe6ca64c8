#include "program/program.h"

namespace halognn {
namespace {

// The inputs of any node but a total. `Operation` is a variant that may be constant.
template <class Operation>
auto plain_inputs(Operation& operation) {
  std::vector<decltype(&std::get<node::Take>(operation).input)> inputs;
  if (auto* activate = std::get_if<node::Activate>(&operation)) inputs = {&activate->input};
  if (auto* take = std::get_if<node::Take>(&operation)) inputs = {&take->input};
  if (auto* types = std::get_if<node::Interleave>(&operation)) {
    for (auto& part : types->parts) inputs.push_back(&part);
  }
  if (auto* norm = std::get_if<node::Normalise>(&operation)) inputs = {&norm->input};
  if (auto* both = std::get_if<node::Multiply>(&operation)) inputs = {&both->left, &both->right};
  if (auto* messages = std::get_if<node::Messages>(&operation))
    inputs = {&messages->sources, &messages->edge_vectors};
  if (auto* attention = std::get_if<node::Attention>(&operation))
    inputs = {&attention->values, &attention->destination_terms};
  if (auto* end = std::get_if<node::PairEnd>(&operation)) inputs = {&end->input};
  if (auto* scores = std::get_if<node::LinkScores>(&operation)) inputs = {&scores->input};
  std::erase_if(inputs, [](const Value* input) { return !*input; });
  return inputs;
}

}  // namespace

void Node::for_each_input(const std::function<void(Value&, Count)>& visit) {
  for (Value* input : plain_inputs(operation)) visit(*input, 0);
  if (auto* total = std::get_if<node::Combine>(&operation)) {
    for (node::Term& term : total->terms) visit(term.input, std::ssize(term.sums));
  }
}

std::vector<Value> Node::inputs() const {
  std::vector<Value> all;
  for (const Value* input : plain_inputs(operation)) all.push_back(*input);
  if (const auto* total = std::get_if<node::Combine>(&operation)) {
    for (const node::Term& term : total->terms) all.push_back(term.input);
  }
  return all;
}

bool Node::has_typed_sums() const {
  const auto* total = std::get_if<node::Combine>(&operation);
  return total != nullptr && std::ranges::any_of(total->terms, &node::Term::has_typed_sums);
}

const node::Term* Node::lone_sum() const {
  const auto* combine = std::get_if<node::Combine>(&operation);
  if (combine == nullptr || combine->terms.size() != 1) return nullptr;
  const node::Term& term = combine->terms[0];
  return term.weights || term.sums.empty() ? nullptr : &term;
}

std::vector<std::vector<Value>> Program::readers() const {
  std::vector<std::vector<Value>> all(nodes.size());
  for (Count at = 0; at < std::ssize(nodes); ++at) {
    for (const Value input : nodes[at].inputs()) all[input.node].push_back({at});
  }
  return all;
}

bool Program::takes_sparse_features() const {
  const auto is_features = [&](Value value) { return (*this)[value].is_features; };
  return std::ranges::all_of(nodes, [&](const Node& reader) {
    const auto* combine = std::get_if<node::Combine>(&reader.operation);
    if (reader.is_features) return true;
    if (combine == nullptr) return std::ranges::none_of(reader.inputs(), is_features);
    return std::ranges::all_of(combine->terms, [&](const node::Term& term) {
      return term.weights || !is_features(term.input);
    });
  });
}

GraphNeeds needs_of(const Node& node) {
  if (const auto* messages = std::get_if<node::Messages>(&node.operation))
    return {.walks = {SumRule::Loops::as_given}, .edge_weights = messages->reads_weights()};
  if (std::holds_alternative<node::Attention>(node.operation)) return {.walks = {attention_loops}};
  GraphNeeds needs{.edge_features = node.rows.kind == RowSet::Kind::edges};
  if (const auto* combine = std::get_if<node::Combine>(&node.operation)) {
    for (const node::Term& term : combine->terms) {
      for (const node::Sum& sum : term.sums) needs.sums.insert(sum.rule);
    }
  }
  return needs;
}

GraphNeeds needs_of(const Program& program) {
  GraphNeeds all;
  for (const Node& node : program.nodes) {
    GraphNeeds needs = needs_of(node);
    all.sums.merge(needs.sums);
    all.walks.merge(needs.walks);
    all.edge_weights |= needs.edge_weights;
    all.edge_features |= needs.edge_features;
  }
  return all;
}

}  // namespace halognn
