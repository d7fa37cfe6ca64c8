// Writes a program, one operation at a time. A layer is a function that calls these. The order of
// products and sums, what is fused, and every gradient are left to the planner.
#pragma once

#include "program/program.h"

namespace halognn {

enum class Norm { none, batch, layer };

class Builder {
 public:
  struct Facts {
    Count features = 0;          // With none, start_from() must give the input.
    bool learned_rows = false;   // The features are an identity matrix, with a column a node.
    bool weighted_sums = false;  // Every sum goes by the edges' weights, and not only gcn's.
    bool trains = true;          // Otherwise every dropout is left out.
    float input_dropout = 0;
    bool sums_vary = false;  // A sum of one input may differ from pass to pass.
  };

  explicit Builder(const Facts& facts);

  // What precedes the names of the parameters that are declared from now on, and a factor for the
  // bounds of their initial values.
  void set_prefix(std::string prefix, double initial_scale = 1) {
    prefix_ = std::move(prefix);
    initial_scale_ = initial_scale;
  }
  // Makes a value the first layer's input, in place of the features.
  void start_from(Value input) { program_.stages = {dropout(input, facts_.input_dropout, 0)}; }
  void end_layer(Value output);
  [[nodiscard]] Program finish() && { return std::move(program_); }

  // Counts from 0.
  [[nodiscard]] Count layer() const { return program_.depth(); }
  [[nodiscard]] Value input_of(Count layer) const { return program_.stages.at(layer); }
  [[nodiscard]] Count width(Value value) const { return program_[value].width; }
  [[nodiscard]] bool learns(Value value) const { return program_[value].learns; }
  [[nodiscard]] bool holds_learned_rows(Value value) const {
    return facts_.learned_rows && program_[value].is_features;
  }

  // The order of these declarations fixes the initial weights, and the layout of checkpoints.

  // `input` is what it will multiply, if it is a matrix.
  Weights parameter(Parameter parameter, Value input = {});
  // It has the shape [outputs, inputs], and starts within plus or minus `bound`.
  Weights matrix(const std::string& name, Value input, Count outputs, double bound);
  Weights vector(const std::string& name, Count size, double bound = 0);
  // The tensors of PyTorch's norms, under `name` and a dot.
  node::Normalise norm_weights(Norm kind, const std::string& name, Count width);

  // For each use of a learnt parameter after its first.
  Weights again(const Weights& parameter);
  // One matrix for each row of `shares`, which says how to mix the `bases` matrices.
  Weights composed(const Weights& bases, const Weights& shares);
  // One matrix for each row of `shares`, whose product mixes runs of `run` columns by that row.
  Weights mixing(const Weights& shares, Count run);

  Value edge_features(Count width);
  Value degrees();
  Value labels(Count width);
  // It has rows only for the nodes of one type, and only linear() may read it.
  Value features_of_type(Count type, Count width);
  Value interleave(const std::vector<Value>& types);
  Value linear(Value input, const Weights& matrix, const Weights& bias = {});
  // Declares the tensors of a torch.nn.Linear, under `prefix`, and applies them.
  Value dense(const std::string& prefix, Value input, Count outputs, bool has_bias = true);
  Value add(const std::vector<Value>& values, const Weights& bias = {});
  // factor * input + constant
  Value affine(Value input, float factor, float constant = 0);
  Value multiply(Value left, Value right);
  Value concat(const std::vector<Value>& values);
  // Cuts the columns into equal runs, and takes the mean of the runs.
  Value mean_of_runs(Value input, Count runs);
  Value activate(Value input, Nonlinearity kind);
  Value dropout(Value input, float rate, Count site);
  Value normalise(Value input, node::Normalise weights);

  // A symmetric sum always goes by the edges' weights. See node::Sum for `own_share`.
  Value sum(Value input, SumRule::Loops loops, SumRule::Scaling scaling,
            const Weights& own_share = {});
  // Reduces the neighbours' rows over the edges as they are given.
  Value aggregate(Value input, Reducer reducer);
  // The total, over the types of edge, of the mean of `input` times that type's matrix.
  Value typed_means(Value input, Weights matrices, Count types);
  Value messages(const node::Messages& messages, Count width);
  Value attend(node::Attention attention);

  // These three have a row for each pair.
  Value pair_end(Value input, bool is_target);
  Value pair_features(Count width);
  Value link_scores(Value input);

 private:
  Value append(Node node);
  Value combine(node::Combine combine, Count width);
  Weights derive(const DerivedWeights& derived, Count outputs);
  [[nodiscard]] node::Term copy_of(Value input) const {
    return {.input = input, .width = width(input)};
  }

  Facts facts_;
  Program program_;
  std::string prefix_;
  double initial_scale_ = 1;
};

}  // namespace halognn
