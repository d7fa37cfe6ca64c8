#include "comm/halo/sum_rule.h"

#include <cmath>

namespace halognn {

void apply_loop_rule(SumRule::Loops rule, WeightedCsr& interior) {
  if (rule == SumRule::Loops::as_given) return;
  WeightedCsr changed;
  changed.entries.reserve(interior.size() + interior.rows());
  for (LocalId vertex = 0; vertex < interior.rows(); ++vertex) {
    const auto sources = interior[vertex];
    const auto loops = std::equal_range(sources.begin(), sources.end(), vertex);
    const Count first_loop = interior.offsets[vertex] + (loops.first - sources.begin());
    const Count past_loops = first_loop + (loops.second - loops.first);
    changed.append(interior, interior.offsets[vertex], first_loop);
    const bool adds = rule == SumRule::Loops::one_more || first_loop == past_loops;
    if (adds) changed.entries.push_back(vertex);
    if (adds && !interior.weights.empty()) changed.weights.push_back(1);
    changed.append(interior, adds ? first_loop : past_loops - 1, interior.offsets[vertex + 1]);
    changed.end_row();
  }
  interior = std::move(changed);
}

std::vector<float> degree_scales(SumRule::Scaling scaling, const std::vector<double>& in_degrees) {
  std::vector<float> scales;
  scales.reserve(in_degrees.size());
  for (const double degree : in_degrees) {
    const double inverse = degree > 0 ? 1 / degree : 0;
    scales.push_back(
        static_cast<float>(scaling == SumRule::Scaling::mean ? inverse : std::sqrt(inverse)));
  }
  return scales;
}

}  // namespace halognn
