#include "comm/edges/edge_scoring.h"

namespace halognn {

EdgeScoring::EdgeScoring(EdgeGraph& graph, Count width, Count heads)
    : graph_(graph),
      sources_(graph, End::source, width),
      destinations_(graph, End::destination, width),
      by_source_(graph, End::source, width),
      by_destination_(graph, End::destination, width),
      walk_{.heads = heads} {}

void EdgeScoring::take_step(const EdgeBlock& block, MatrixId result, bool accumulate) {
  walk_.sources = sources_.at(block);
  walk_.destinations = destinations_.at(block);
  walk_.result = result;
  walk_.accumulate = accumulate;
  graph_.device().submit(op::WalkScores{block.edges, walk_});
}

void EdgeScoring::forward(MatrixId sources, MatrixId destinations, const FloatRange& vectors,
                          FloatsId scores) {
  walk_ = {ScoreStep::score, walk_.heads, scores, vectors};
  sources_.share(sources);
  destinations_.share(destinations);
  for (const EdgeBlock& block : graph_.blocks()) take_step(block, {}, false);
}

void EdgeScoring::find_gradient(ScoreStep step, FloatsId score_gradient, MatrixId result,
                                bool accumulate) {
  walk_.step = step;
  walk_.edge_values = score_gradient;
  (walk_.by_source() ? by_source_ : by_destination_)
      .gather(
          Reducer::sum, result, accumulate,
          [&](const EdgeBlock& block, MatrixId part, bool adds) { take_step(block, part, adds); });
}

}  // namespace halognn
