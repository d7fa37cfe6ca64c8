// A model as a list of nodes, each of which makes one matrix from earlier ones. A program knows
// nothing of ranks, devices or gradients.
#pragma once

#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "aggregate/message.h"
#include "base/nonlinearity.h"
#include "comm/halo/reach.h"
#include "comm/halo/sum_rule.h"
#include "program/parameter.h"

namespace halognn {

// The matrix that a node makes.
struct Value {
  Count node = -1;

  explicit operator bool() const { return node >= 0; }
  auto operator<=>(const Value&) const = default;  // NOLINT(modernize-use-nullptr)
};

// One of a program's parameters or derived weights, or one of its equal parts.
struct Weights {
  Count index = -1;
  Count outputs = 0;  // The width of a product with it.
  bool derived = false;
  Count part = 0;
  Count parts = 1;
  // If it is not zero, these are only the rows for so many of the outputs, from the first.
  Count taken_outputs = 0;
  Count first_output = 0;

  explicit operator bool() const { return index >= 0; }
  [[nodiscard]] Weights for_outputs(Count first, Count count) const {
    return {index, outputs, derived, part, parts, count == outputs ? 0 : count, first};
  }
};

// Weights that each pass computes from parameters, at the start of their layer.
struct DerivedWeights {
  enum class Kind {
    copy,      // Serves a parameter's second use, whose gradient is then added to the first's.
    composed,  // Mixes the source's `bases` matrices into `parts` others, by their `shares`.
    // The source has `parts` rows of `bases` shares. Each row becomes a matrix that mixes so many
    // runs of `run` columns into one.
    mixing
  };

  Kind kind;
  Count layer;
  Weights source;
  Count parts = 1;
  Count bases = 1;
  Weights shares;
  Count run = 0;

  [[nodiscard]] Count size(Count source_size) const {
    return kind == Kind::mixing ? source_size * run * run : source_size / bases * parts;
  }
};

// What the rows of a matrix stand for.
struct RowSet {
  enum class Kind { nodes, edges, touched_nodes, pairs, typed_nodes };

  Kind kind = Kind::nodes;
  SumRule rule;       // The touched nodes are those at the ends of this sum's edges.
  Vertices vertices;  // Which of the nodes. Of pairs, only the goal counts.
  Count type = 0;     // That of typed nodes.
};

// The activation and then the dropout that end a node.
struct Finish {
  Nonlinearity activation = Nonlinearity::none;
  float dropout = 0;
  Count site = 0;  // Keeps this dropout's bits apart from every other's.

  [[nodiscard]] bool is_empty() const { return activation == Nonlinearity::none && dropout == 0; }
};

namespace node {

// A rewrite has moved its work into another node.
struct Removed {};

// What the data gives for the nodes, for one type of them, or for the edges, as its rows say.
struct Input {
  enum class Kind {
    features,
    degrees,  // The logarithms of one plus the numbers of incoming and of outgoing edges.
    labels    // Those that this pass may see, as in train/label_input.h.
  };

  Kind kind = Kind::features;
};

// A fixed weighted sum over incoming edges.
struct Sum {
  SumRule rule;
  Weights own_share;  // If set, each node also adds its own row times one plus this number.
  Count number = 0;   // From 1. It keys the wire's rounding, and orders the delayed rows.
  Reach reach;
};

// The input times the weights, if there are any, and then each of the sums in turn. A term that has
// neither is a copy: `factor` times `width` of the input's columns, placed at column `to`.
struct Term {
  Value input;
  Weights weights;
  std::vector<Sum> sums;
  Count width = 0;
  float factor = 1;
  Count from = 0;
  Count to = 0;
  std::optional<Sum> first_sum;  // If it is set, a packed input goes through it before the weights.

  [[nodiscard]] bool is_copy() const { return !weights && sums.empty(); }
  // Whether it sums over one type of edge.
  [[nodiscard]] bool has_typed_sums() const {
    return !sums.empty() && sums[0].rule.edge_type != SumRule::every_type;
  }
};

// The total of its terms, its biases and its constant. The terms that cover only some columns are
// neighbours, and together cover each column once.
struct Combine {
  std::vector<Term> terms;
  std::vector<Weights> biases;
  float constant = 0;
};

// It does nothing but its node's finish.
struct Activate {
  Value input;
};

// Those of its input's rows that its own set has.
struct Take {
  Value input;
};

// A row for each node, from the part that has the rows of its type.
struct Interleave {
  std::vector<Value> parts;
};

struct Multiply {
  Value left;
  Value right;
};

// Batch norm, or layer norm if `by_row`. Only batch norm has the last three.
struct Normalise {
  Value input;
  bool by_row = false;
  Weights weight;
  Weights bias;
  Weights means;
  Weights variances;
  Weights batches;
};

// See aggregate/message.h. Without `edge_vectors`, an operator that reads edges gets their weights.
struct Messages {
  Value sources;
  Value edge_vectors;
  Operator combines = Operator::copy_source;
  Reducer reducer = Reducer::sum;

  [[nodiscard]] bool reads_weights() const {
    return combines != Operator::copy_source && !edge_vectors;
  }
};

// See aggregate/attention.h. GAT finds both ends' terms from the values, by two vectors. GATv2 has
// one vector, and is given its destination terms.
struct Attention {
  Value values;
  Count heads = 1;
  float dropout = 0;
  Weights vectors;
  Weights destination_vectors;
  Value destination_terms;
};

// For each pair, the input's row at its source or at its target.
struct PairEnd {
  Value input;
  bool is_target = false;
};

struct PairFeatures {};

// A link's score for each pair: the input's one column, or if the input's rows are nodes, the dot
// product of those at its ends. The scores are no matrix, so only a program's output can be them.
struct LinkScores {
  Value input;
};

}  // namespace node

struct Node {
  std::variant<node::Removed, node::Input, node::Combine, node::Activate, node::Take,
               node::Interleave, node::Multiply, node::Normalise, node::Messages, node::Attention,
               node::PairEnd, node::PairFeatures, node::LinkScores>
      operation;
  Count width = 0;
  Finish finish;
  RowSet rows;
  Count layer = 0;
  bool constant = false;  // It is the same in every pass.
  bool learns = false;    // It depends on a learnt parameter, and so has a gradient.
  // It is the features, perhaps after dropout and sums, so a product could take them sparse.
  bool is_features = false;
  bool sparse = false;
  bool packed = false;  // See program/layouts.h for these two.
  bool in_slabs = false;

  // Calls visit(input, the number of sums that it passes through) for each use of an input.
  void for_each_input(const std::function<void(Value&, Count)>& visit);
  [[nodiscard]] bool has_typed_sums() const;
  [[nodiscard]] bool reads(node::Input::Kind kind) const {
    const auto* input = std::get_if<node::Input>(&operation);
    return input != nullptr && input->kind == kind;
  }
  [[nodiscard]] std::vector<Value> inputs() const;
  // Null unless it only sums one value over neighbours.
  [[nodiscard]] const node::Term* lone_sum() const;
};

struct Program {
  std::vector<Node> nodes;  // Each comes after its inputs, and the layers are in order.
  std::vector<Parameter> parameters;
  std::vector<DerivedWeights> derived;
  // The first layer's input, and then each layer's output. A decoder counts as a last layer.
  std::vector<Value> stages;

  [[nodiscard]] const Node& operator[](Value value) const { return nodes[value.node]; }
  [[nodiscard]] Count depth() const { return std::ssize(stages) - 1; }
  [[nodiscard]] Value output() const { return stages.back(); }
  [[nodiscard]] bool has_decoder() const {
    return (*this)[output()].rows.kind == RowSet::Kind::pairs;
  }
  [[nodiscard]] bool scores_links() const {
    return std::holds_alternative<node::LinkScores>((*this)[output()].operation);
  }
  // The input of the last layer, unless that is the first.
  [[nodiscard]] Value embeddings() const { return depth() > 1 ? stages[depth() - 1] : Value{}; }
  // For each node, those that read it, in order and once for each use.
  [[nodiscard]] std::vector<std::vector<Value>> readers() const;
  // Whether the term adds its input as it is to a total of this width.
  [[nodiscard]] bool adds_whole_input(const node::Term& term, Count width) const {
    return term.is_copy() && term.factor == 1 && term.width == width &&
           (*this)[term.input].width == width;
  }
  // Whether nothing but products read the features, so that they can stay sparse. They may pass
  // through a dropout and then through sums on the way, since the product moves before the sums.
  [[nodiscard]] bool takes_sparse_features() const;
};

GraphNeeds needs_of(const Node& node);
GraphNeeds needs_of(const Program& program);

}  // namespace halognn
