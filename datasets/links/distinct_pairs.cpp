#include "datasets/links/distinct_pairs.h"

namespace halognn {

void for_each_pair(const SpooledGraph& graph, const std::function<void(const PairEdges&)>& visit) {
  graph.runs()([&](const GraphRun& run) {
    const auto& [offsets, sources] = run.rows;
    for (Count row = 0; row < run.rows.rows(); ++row) {
      for (Count first = offsets[row], end = first; first < offsets[row + 1]; first = end) {
        while (end < offsets[row + 1] && sources[end] == sources[first]) ++end;
        visit({{sources[first], narrow<PackedId>(run.first_row + row)}, run.data, first, end});
      }
    }
  });
}

// Each round finds more of the key's leading bits, until few keys have them.
std::uint64_t key_at_place(const Spool<std::uint64_t>& keys, Count place) {
  if (place >= keys.size()) return UINT64_MAX;
  constexpr unsigned digit_bits = 16;
  std::uint64_t lowest = 0;
  std::uint64_t highest = UINT64_MAX;
  const auto for_each_in_range = [&](auto visit) {
    keys.for_each([&](Count /*at*/, std::uint64_t key) {
      if (key >= lowest && key <= highest) visit(key);
    });
  };
  Count near = keys.size();
  for (unsigned shift = 64; near > block_values;) {
    if (shift == 0) return lowest;
    shift -= digit_bits;
    std::vector<Count> counts(1U << digit_bits);
    for_each_in_range([&](std::uint64_t key) { ++counts[(key - lowest) >> shift]; });
    std::uint64_t digit = 0;
    while (place >= counts[digit]) place -= counts[digit++];
    near = counts[digit];
    lowest += digit << shift;
    highest = lowest + ((std::uint64_t{1} << shift) - 1);
  }
  std::vector<std::uint64_t> rest;
  for_each_in_range([&](std::uint64_t key) { rest.push_back(key); });
  std::ranges::nth_element(rest, rest.begin() + place);
  return rest[place];
}

}  // namespace halognn
