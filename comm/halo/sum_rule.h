// How a layer weighs its neighbours, and the edges and scale factors that follow from it.
#pragma once

#include <compare>
#include <set>
#include <vector>

#include "graph/weighted_csr.h"

namespace halognn {

struct SumRule {
  enum class Loops { as_given, one_more, exactly_one };
  // By in-degree d, loops included: 1/d at the destination, or 1/sqrt(d) at both ends.
  enum class Scaling { mean, symmetric, none };

  Loops loops = Loops::as_given;
  Scaling scaling = Scaling::mean;
  bool weighted = false;  // Uses the edges' weights, if there are any, in the degrees too.
  std::int32_t edge_type = every_type;

  static constexpr std::int32_t every_type = -1;

  auto operator<=>(const SumRule&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Attention walks the edges with these loops, and no other layer does.
inline constexpr SumRule::Loops attention_loops = SumRule::Loops::exactly_one;

// What a program asks of the graph. The ranks must plan it together before the program runs.
struct GraphNeeds {
  std::set<SumRule> sums;
  std::set<SumRule::Loops> walks;  // For layers that keep a value for each edge.
  // What a walk reads of the edges as they were given.
  bool edge_weights = false;
  bool edge_features = false;
};

// Changes the loops of a shard's interior edges. A new loop weighs 1, and of several the last
// stays, as in PyG.
void apply_loop_rule(SumRule::Loops rule, WeightedCsr& interior);

// A vertex that no edge reaches gets a scale of zero.
std::vector<float> degree_scales(SumRule::Scaling scaling, const std::vector<double>& in_degrees);

}  // namespace halognn
