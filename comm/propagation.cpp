#include "comm/propagation.h"

#include <cmath>

namespace halognn {

void apply_loop_rule(Propagation::Loops rule, Csr& interior, std::vector<Count>& in_degrees) {
  if (rule == Propagation::Loops::as_given) return;
  Csr changed;
  changed.entries.reserve(interior.size() + interior.rows());
  for (LocalId vertex = 0; vertex < interior.rows(); ++vertex) {
    const auto sources = interior[vertex];
    const auto [first_loop, past_loops] = std::equal_range(sources.begin(), sources.end(), vertex);
    changed.entries.insert(changed.entries.end(), sources.begin(), first_loop);
    changed.entries.push_back(vertex);
    changed.entries.insert(changed.entries.end(),
                           rule == Propagation::Loops::one_more ? first_loop : past_loops,
                           sources.end());
    changed.end_row();
    in_degrees[vertex] += changed.degree(vertex) - interior.degree(vertex);
  }
  interior = std::move(changed);
}

std::vector<float> degree_scales(Propagation::Scaling scaling,
                                 const std::vector<Count>& in_degrees) {
  std::vector<float> scales;
  scales.reserve(in_degrees.size());
  for (const Count degree : in_degrees) {
    const double inverse = ratio(1, degree);
    scales.push_back(
        static_cast<float>(scaling == Propagation::Scaling::mean ? inverse : std::sqrt(inverse)));
  }
  return scales;
}

}  // namespace halognn
