#include "program/program.h"

namespace halognn {
namespace {

struct InputsOf {
  using Values = std::vector<Value>;

  Values operator()(const node::Removed& /*none*/) const { return {}; }
  Values operator()(const node::Input& /*none*/) const { return {}; }
  Values operator()(const node::Activate& op) const { return {op.input}; }
  Values operator()(const node::Multiply& op) const { return {op.left, op.right}; }
  Values operator()(const node::Normalise& op) const { return {op.input}; }
  Values operator()(const node::Messages& op) const { return {op.sources, op.edge_vectors}; }
  Values operator()(const node::Attention& op) const {
    return {op.values, op.source_terms, op.destination_terms};
  }
  Values operator()(const node::Combine& op) const {
    Values inputs(op.terms.size());
    std::ranges::transform(op.terms, inputs.begin(), &node::Term::input);
    return inputs;
  }
};

}  // namespace

std::vector<Value> Node::inputs() const {
  std::vector<Value> all = std::visit(InputsOf{}, operation);
  std::erase(all, Value{});
  return all;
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
  if (std::holds_alternative<node::Attention>(node.operation))
    return {.walks = {SumRule::Loops::exactly_one}};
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
