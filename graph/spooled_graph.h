// A whole graph whose edges may be on disk. It is read in runs of rows.
#pragma once

#include "graph/csr.h"
#include "graph/edge_list.h"

namespace halognn {

struct GraphRun {
  GlobalId first_row = 0;
  Graph rows;
  EdgeData data;
};

// Row v lists the sources of the edges that end at v, in ascending order. Edges from one source are
// in the order of their types, unless they are loops.
struct SpooledGraph {
  std::vector<Count> offsets{0};
  Spool<PackedId> sources;
  SpooledEdgeData data;

  [[nodiscard]] Count rows() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Count size() const { return offsets.back(); }
  [[nodiscard]] GraphRun read(GlobalId first_row, GlobalId end_row) const;
  // They refer to this graph.
  [[nodiscard]] Blocks<GraphRun> runs(Count most_rows = block_values) const;
};

// Cuts rows into runs of at most `most` each, or else of one row. Returns their bounds.
std::vector<GlobalId> cut_rows(Count rows, Count most,
                               const std::function<Count(GlobalId)>& size_before);

// Calls visit(first's row, second's row) for each row of two graphs on the same nodes.
template <class Visit>
void for_each_row(const SpooledGraph& first, const SpooledGraph& second, Visit visit) {
  const std::vector<GlobalId> bounds = cut_rows(first.rows(), block_values, [&](GlobalId row) {
    return row + first.offsets[row] + second.offsets[row];
  });
  for (std::size_t run = 1; run < bounds.size(); ++run) {
    const Graph left = first.read(bounds[run - 1], bounds[run]).rows;
    const Graph right = second.read(bounds[run - 1], bounds[run]).rows;
    for (Count row = 0; row < left.rows(); ++row) visit(left[row], right[row]);
  }
}

// The edges of either, each once and without data.
SpooledGraph united(const SpooledGraph& first, const SpooledGraph& second);

}  // namespace halognn
