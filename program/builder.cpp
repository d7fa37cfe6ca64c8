#include "program/builder.h"

namespace halognn {

Builder::Builder(const Facts& facts) : facts_(facts) {
  program_.nodes.push_back(
      {.operation = node::Input{}, .width = facts.features, .constant = true, .is_features = true});
  program_.stages = {Value{0}};
  if (facts.features > 0) start_from(Value{0});
}

void Builder::end_layer(Value output) {
  // A layer's output is a dense node of its own, even if it only passes a value on.
  if (program_[output].layer != layer() || program_[output].is_features) output = affine(output, 1);
  program_.stages.push_back(output);
}

Value Builder::append(Node node) {
  node.layer = layer();
  // Each pass has pairs of its own, and is shown labels of its own.
  node.constant = node.finish.dropout == 0 && !node.learns &&
                  node.rows.kind != RowSet::Kind::pairs && !node.reads(node::Input::Kind::labels);
  for (const Value input : node.inputs()) {
    node.constant &= program_[input].constant;
    node.learns |= program_[input].learns;
  }
  program_.nodes.push_back(std::move(node));
  return {std::ssize(program_.nodes) - 1};
}

Value Builder::combine(node::Combine combine, Count width) {
  const bool learns = combine.terms[0].weights || !combine.biases.empty();
  const RowSet rows = program_[combine.terms[0].input].rows;
  return append({.operation = std::move(combine), .width = width, .rows = rows, .learns = learns});
}

Weights Builder::parameter(Parameter parameter, Value input) {
  parameter.name.insert(0, prefix_);
  parameter.layer = layer();
  parameter.initial_bound *= initial_scale_;
  if (input && holds_learned_rows(input)) parameter.role = Parameter::Role::per_node;
  const bool is_transposed = parameter.input_axis == Parameter::InputAxis::before_last;
  const Count outputs = input ? parameter.shape.end()[is_transposed ? -1 : -2] : 0;
  program_.parameters.push_back(std::move(parameter));
  return {std::ssize(program_.parameters) - 1, outputs};
}

Weights Builder::matrix(const std::string& name, Value input, Count outputs, double bound) {
  return parameter({name, {outputs, width(input)}, bound, Parameter::InputAxis::last}, input);
}

Weights Builder::vector(const std::string& name, Count size, double bound) {
  return parameter({name, {size}, bound});
}

node::Normalise Builder::norm_weights(Norm kind, const std::string& name, Count width) {
  using enum Parameter::Role;
  const auto filled = [&](const char* ending, double value, Parameter::Role role) {
    return parameter(
        {.name = name + ending, .shape = {width}, .initial_centre = value, .role = role});
  };
  node::Normalise weights{.by_row = kind == Norm::layer,
                          .weight = filled(".weight", 1, shared),
                          .bias = filled(".bias", 0, shared)};
  if (weights.by_row) return weights;
  weights.means = filled(".running_mean", 0, state);
  weights.variances = filled(".running_var", 1, state);
  weights.batches = parameter({.name = name + ".num_batches_tracked", .role = counter});
  return weights;
}

Weights Builder::derive(const DerivedWeights& derived, Count outputs) {
  program_.derived.push_back(derived);
  return {std::ssize(program_.derived) - 1, outputs, true};
}

Weights Builder::again(const Weights& parameter) {
  return derive({DerivedWeights::Kind::copy, layer(), parameter}, parameter.outputs);
}

Weights Builder::composed(const Weights& bases, const Weights& shares) {
  const std::vector<Count>& shape = program_.parameters[shares.index].shape;
  return derive({DerivedWeights::Kind::composed, layer(), bases, shape[0], shape[1], shares},
                bases.outputs);
}

Weights Builder::mixing(const Weights& shares, Count run) {
  const std::vector<Count>& shape = program_.parameters[shares.index].shape;
  return derive({DerivedWeights::Kind::mixing, layer(), shares, shape[0], shape[1], {}, run}, run);
}

Value Builder::edge_features(Count width) {
  return append({.operation = node::Input{}, .width = width, .rows = {RowSet::Kind::edges}});
}

Value Builder::degrees() { return append({node::Input{node::Input::Kind::degrees}, 2}); }

Value Builder::labels(Count width) {
  return append({node::Input{node::Input::Kind::labels}, width});
}

Value Builder::features_of_type(Count type, Count width) {
  return append({node::Input{}, width, {}, {.kind = RowSet::Kind::typed_nodes, .type = type}});
}

Value Builder::interleave(const std::vector<Value>& types) {
  return append({node::Interleave{types}, width(types[0])});
}

Value Builder::linear(Value input, const Weights& matrix, const Weights& bias) {
  return combine({{{input, matrix}}, std::vector<Weights>(bias ? 1 : 0, bias)}, matrix.outputs);
}

Value Builder::dense(const std::string& prefix, Value input, Count outputs, bool has_bias) {
  const double bound = fan_in_bound(width(input));
  const Weights weight = matrix(prefix + "weight", input, outputs, bound);
  return linear(input, weight, has_bias ? vector(prefix + "bias", outputs, bound) : Weights{});
}

Value Builder::add(const std::vector<Value>& values, const Weights& bias) {
  node::Combine total{.biases = std::vector<Weights>(bias ? 1 : 0, bias)};
  for (const Value value : values) total.terms.push_back(copy_of(value));
  return combine(std::move(total), width(values[0]));
}

Value Builder::affine(Value input, float factor, float constant) {
  node::Term term = copy_of(input);
  term.factor = factor;
  return combine({.terms = {term}, .constant = constant}, term.width);
}

Value Builder::multiply(Value left, Value right) {
  return append({node::Multiply{left, right}, width(left), {}, program_[left].rows});
}

Value Builder::concat(const std::vector<Value>& values) {
  node::Combine joined;
  Count columns = 0;
  for (const Value value : values)
    joined.terms.emplace_back(copy_of(value)).to = std::exchange(columns, columns + width(value));
  return combine(std::move(joined), columns);
}

Value Builder::mean_of_runs(Value input, Count runs) {
  const Count each = width(input) / runs;
  node::Combine mean;
  for (Count run = 0; run < runs; ++run) {
    mean.terms.push_back({.input = input,
                          .width = each,
                          .factor = 1 / static_cast<float>(runs),
                          .from = run * each});
  }
  return combine(std::move(mean), each);
}

Value Builder::activate(Value input, Nonlinearity kind) {
  if (kind == Nonlinearity::none) return input;
  return append({node::Activate{input}, width(input), {kind}, program_[input].rows});
}

Value Builder::dropout(Value input, float rate, Count site) {
  if (rate == 0 || !facts_.trains) return input;
  // A sum of sparse features is never made, so a dropout after one needs them dense.
  // The columns of learned rows are numbered by rank, so their bits would depend on the partition.
  const bool stays_sparse =
      program_[input].is_features && program_[input].lone_sum() == nullptr && !facts_.learned_rows;
  return append({.operation = node::Activate{input},
                 .width = width(input),
                 .finish = {Nonlinearity::none, rate, site},
                 .is_features = stays_sparse});
}

Value Builder::normalise(Value input, node::Normalise weights) {
  weights.input = input;
  return append({.operation = weights, .width = width(input), .learns = true});
}

Value Builder::sum(Value input, SumRule::Loops loops, SumRule::Scaling scaling,
                   const Weights& own_share) {
  const SumRule rule{loops, scaling,
                     facts_.weighted_sums || scaling == SumRule::Scaling::symmetric};
  const Value result = combine({{{.input = input, .sums = {{rule, own_share}}}}}, width(input));
  Node& made = program_.nodes.back();
  made.is_features = program_[input].is_features;
  // Constants are made before there are weights.
  if (own_share || facts_.sums_vary) made.constant = false;
  return result;
}

Value Builder::aggregate(Value input, Reducer reducer) {
  if (picks_one(reducer)) return messages({.sources = input, .reducer = reducer}, width(input));
  return sum(input, SumRule::Loops::as_given,
             reducer == Reducer::mean ? SumRule::Scaling::mean : SumRule::Scaling::none);
}

Value Builder::typed_means(Value input, Weights matrices, Count types) {
  node::Combine total;
  matrices.parts = types;
  for (matrices.part = 0; matrices.part < types; ++matrices.part) {
    const SumRule rule{.weighted = facts_.weighted_sums,
                       .edge_type = narrow<std::int32_t>(matrices.part)};
    total.terms.push_back({input, matrices, {{rule}}});
  }
  return combine(std::move(total), matrices.outputs);
}

Value Builder::messages(const node::Messages& messages, Count width) {
  return append({messages, width});
}

Value Builder::attend(node::Attention attention) {
  if (!facts_.trains) attention.dropout = 0;
  return append({.operation = attention, .width = width(attention.values), .learns = true});
}

Value Builder::pair_end(Value input, bool is_target) {
  return append({node::PairEnd{input, is_target}, width(input), {}, {RowSet::Kind::pairs}});
}

Value Builder::pair_features(Count width) {
  return append({node::PairFeatures{}, width, {}, {RowSet::Kind::pairs}});
}

Value Builder::link_scores(Value input) {
  return append({node::LinkScores{input}, 1, {}, {RowSet::Kind::pairs}});
}

}  // namespace halognn
