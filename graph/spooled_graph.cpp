#include "graph/spooled_graph.h"

namespace halognn {

GraphRun SpooledGraph::read(GlobalId first_row, GlobalId end_row) const {
  const Count first = offsets[first_row];
  const Count edges = offsets[end_row] - first;
  GraphRun run{
      first_row,
      {{offsets.begin() + first_row, offsets.begin() + end_row + 1}, sources.read(first, edges)},
      data.read(first, edges)};
  for (Count& offset : run.rows.offsets) offset -= first;
  return run;
}

Blocks<GraphRun> SpooledGraph::runs(Count most_rows) const {
  return [this, row_size = divide_up(block_values, most_rows)](const auto& visit) {
    const std::vector<GlobalId> bounds = cut_rows(rows(), block_values, [&](GlobalId row) {
      return row * row_size + offsets[row] * (1 + data.width());
    });
    for (std::size_t run = 1; run < bounds.size(); ++run) visit(read(bounds[run - 1], bounds[run]));
  };
}

std::vector<GlobalId> cut_rows(Count rows, Count most,
                               const std::function<Count(GlobalId)>& size_before) {
  std::vector<GlobalId> bounds{0};
  while (bounds.back() < rows) {
    const Count limit = size_before(bounds.back()) + most;
    GlobalId fits = bounds.back() + 1;
    for (GlobalId last = rows; fits < last;) {
      const GlobalId middle = fits + (last - fits + 1) / 2;
      if (size_before(middle) <= limit) {
        fits = middle;
      } else {
        last = middle - 1;
      }
    }
    bounds.push_back(fits);
  }
  return bounds;
}

SpooledGraph united(const SpooledGraph& first, const SpooledGraph& second) {
  SpooledGraph both;
  both.offsets.reserve(first.offsets.size());
  std::vector<PackedId> row;
  for_each_row(first, second, [&](std::span<const PackedId> left, std::span<const PackedId> right) {
    row.resize(left.size() + right.size());
    std::merge(left.begin(), left.end(), right.begin(), right.end(), row.begin());
    both.sources.append({row.begin(), std::unique(row.begin(), row.end())});
    both.offsets.push_back(both.sources.size());
  });
  return both;
}

}  // namespace halognn
