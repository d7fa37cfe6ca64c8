// What turns the last layer's rows into an output for each pair of nodes.
//
// For the rows s and t of its ends and its features e, an mlp gives
//   out(relu(product(s * t) + source(s) + target(t) + edge(e))).
// Each name is a linear layer, with tensors such as decoder.out.weight. Only `product` and `out`
// have a bias. Only ordered pairs have `source` and `target`, and only those with features `edge`.
#pragma once

#include "graph/task_facts.h"
#include "program/builder.h"

namespace halognn {

inline constexpr std::array decoder_names{"none", "dot", "mlp"};

struct Decoder {
  enum class Kind { none, dot, mlp };

  Kind kind = Kind::none;
  bool of_links = false;  // Otherwise the pairs are edges with labels.
  bool ordered = false;   // An mlp then tells a pair from its reverse.
  Count outputs = 0;
  Count features = 0;  // Of each pair.

  explicit operator bool() const { return kind != Kind::none; }
  [[nodiscard]] const char* name() const { return decoder_names.at(static_cast<int>(kind)); }
  bool operator==(const Decoder&) const = default;
};

constexpr Decoder::Kind usual_decoder(const TaskFacts& task) {
  using enum Decoder::Kind;
  return task.edge_labels ? mlp : task.has_pairs() ? dot : none;
}

// Refuses a name that is not among decoder_names.
Decoder::Kind decoder_named(const std::string& name);

// Declares the decoder's parameters, and returns its output for the nodes' `rows`.
Value decode_pairs(Builder& model, const Decoder& decoder, Value rows);

}  // namespace halognn
