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

// The keys are hashes, so one range of their first bits holds few of them.
std::uint64_t key_at_place(const Spool<std::uint64_t>& keys, Count place) {
  if (place >= keys.size()) return UINT64_MAX;
  constexpr unsigned other_bits = 50;
  std::vector<Count> counts((UINT64_MAX >> other_bits) + 1);
  keys.for_each([&](Count /*at*/, std::uint64_t key) { ++counts[key >> other_bits]; });
  std::uint64_t range = 0;
  while (place >= counts[range]) place -= counts[range++];
  std::vector<std::uint64_t> near;
  keys.for_each([&](Count /*at*/, std::uint64_t key) {
    if (key >> other_bits == range) near.push_back(key);
  });
  std::ranges::nth_element(near, near.begin() + place);
  return near[place];
}

}  // namespace halognn
