#include "comm/halo/sum_rule.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace halognn {

namespace {

std::span<const LocalId> loops_of(const Csr& edges, LocalId vertex) {
  const auto loops = std::ranges::equal_range(edges[vertex], vertex);
  return {loops.begin(), loops.end()};
}

void move_edges(WeightedCsr& edges, Count first, Count end, Count to) {
  const auto move = [&](auto& values) {
    if (!values.empty())
      std::memmove(values.data() + to, values.data() + first, (end - first) * sizeof(values[0]));
  };
  move(edges.entries);
  move(edges.weights);
}

void resize_edges(WeightedCsr& edges, Count size) {
  edges.entries.reserve(size);
  edges.entries.resize(size);
  if (!edges.weights.empty()) edges.weights.resize(size);
}

// The last of a vertex's loops stays.
void drop_repeated_loops(WeightedCsr& edges) {
  Count dropped = 0;
  for (LocalId vertex = 0; vertex < edges.rows(); ++vertex) {
    const auto loops = loops_of(edges, vertex);
    const Count first_loop = loops.data() - edges.entries.data();
    const Count repeats = std::max<Count>(std::ssize(loops) - 1, 0);
    if (dropped + repeats == 0) continue;
    const Count first = edges.offsets[vertex];
    edges.offsets[vertex] -= dropped;
    move_edges(edges, first, first_loop, first - dropped);
    dropped += repeats;
    move_edges(edges, first_loop + repeats, edges.offsets[vertex + 1],
               first_loop + repeats - dropped);
  }
  resize_edges(edges, edges.offsets.back() -= dropped);
}

}  // namespace

// The edges move within their own memory, since a copy could double a run's peak.
void apply_loop_rule(SumRule::Loops rule, WeightedCsr& interior) {
  if (rule == SumRule::Loops::as_given) return;
  const bool always = rule == SumRule::Loops::one_more;
  if (!always) drop_repeated_loops(interior);
  Count added = 0;
#pragma omp parallel for schedule(static) reduction(+ : added)
  for (Count vertex = 0; vertex < interior.rows(); ++vertex)
    added += always || loops_of(interior, static_cast<LocalId>(vertex)).empty() ? 1 : 0;
  resize_edges(interior, interior.size() + added);
  for (auto vertex = narrow<LocalId>(interior.rows() - 1); added > 0; --vertex) {
    const auto loops = loops_of(interior, vertex);
    const Count first_loop = loops.data() - interior.entries.data();
    move_edges(interior, first_loop, interior.offsets[vertex + 1], first_loop + added);
    interior.offsets[vertex + 1] += added;
    if (always || loops.empty()) {
      const Count place = first_loop + --added;
      interior.entries[place] = vertex;
      if (!interior.weights.empty()) interior.weights[place] = 1;
    }
    move_edges(interior, interior.offsets[vertex], first_loop, interior.offsets[vertex] + added);
  }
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
