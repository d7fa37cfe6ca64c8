// The dots are walks over edges from the targets to the sources, with the scores as the edges'
// factors: a dot is the gradient of a factor, and a dot's gradient is a weighted sum.
#include "comm/pairs/pair_graph.h"

namespace halognn {
namespace {

// A row for each of `pairs` pairs. Those of the block, from `first` on, pick their targets.
Csr picks_of_targets(const Csr& block, Count first, Count pairs) {
  Csr picks{std::vector<Count>(pairs + 1), block.entries};
  for (Count row = 0; row <= pairs; ++row)
    picks.offsets[row] = std::clamp<Count>(row - first, 0, block.size());
  return picks;
}

constexpr MessageRule dot_rule(MessageStep step) { return {step, Operator::mul, Reducer::sum}; }

}  // namespace

PairGraph::PairGraph(HaloLink& link, PairPlan plan, const PairUse& use, const NodeData& nodes,
                     std::span<const GlobalId> dataset_rows)
    : device_(link.device), use_(use), negatives_(plan.negatives.each) {
  const Count pairs = plan.size();
  const Count owned = nodes.size();
  const Replicas& foreign = plan.foreign;
  if (link.ranks.size() > 1) {
    HaloBuffers own(link, HaloBuffers::Use::own);
    lent_ = picker_of(selection(foreign.lent.entries), owned);
    fetching_.emplace(link, Traffic{foreign.lent.offsets, foreign.held_offsets}, use.width, own);
    if (use.trains)
      returning_.emplace(link, Traffic{foreign.held_offsets, foreign.lent.offsets}, use.width, own);
  }
  if (negatives_ > 0) pool_.emplace(link, plan.negatives, nodes, dataset_rows, use.width);

  const std::array targets{owned, foreign.held(), plan.negatives.pool_size()};
  std::vector<LocalId> sources;
  Count first = 0;
  for (const TargetKind kind : {own_target, foreign_target, pooled_target}) {
    if ((kind == foreign_target && !fetching_) || (kind == pooled_target && !pool_)) continue;
    const Csr& block = *plan.blocks[kind];
    if (use.takes_dots) {
      EdgeSet edges{plan.blocks[kind], first};
      if (use.trains) edges.index_by_source(targets[kind]);
      blocks_.push_back({kind, device_.edge_set(std::move(edges))});
    } else {
      blocks_.push_back(
          {kind, {}, picker_of(picks_of_targets(block, first, pairs), targets[kind])});
      for (LocalId source = 0; source < owned; ++source)
        sources.insert(sources.end(), block.degree(source), source);
    }
    first += block.size();
  }
  if (!use.takes_dots) sources_ = picker_of(selection(sources), owned);
  if (use.has_scores) scores_ = device_.floats(std::vector<float>(pairs));
  if (plan.features.columns > 0)
    features_ = device_.dense_matrix(pairs, plan.features.columns, std::move(plan.features.values));
  drawn_ = device_.integers(std::move(plan.drawn));
  listed_ = std::move(plan.listed);
}

PairGraph::Picker PairGraph::picker_of(Csr picks, Count rows) const {
  Picker picker;
  if (use_.trains)
    picker.add_back =
        device_.adjacency({std::make_shared<Csr>(transposed(picks, rows)), picks.rows()});
  picker.pick = device_.adjacency({std::make_shared<Csr>(std::move(picks)), rows});
  return picker;
}

void PairGraph::fetch_targets(Count epoch, MatrixId rows,
                              const std::function<void(const Block&)>& visit) {
  if (fetching_) {
    device_.submit(op::Aggregate{lent_.pick, rows, fetching_->outgoing(), false, Phase::packing});
    fetching_->start({});
    fetching_->send();
  }
  for (Block& block : blocks_) {
    block.targets = block.kind == own_target       ? rows
                    : block.kind == foreign_target ? fetching_->received()
                                                   : pool_->draw(epoch, rows);
    visit(block);
  }
}

void PairGraph::return_gradients(MatrixId gradient, bool accumulate, const BlockGradient& find) {
  if (returning_) {
    find(blocks_[foreign_target], returning_->outgoing(), false);
    returning_->start({});
    returning_->send();
  }
  find(blocks_[own_target], gradient, accumulate);
  if (pool_) {
    find(blocks_.back(), pool_->gradient(), false);
    pool_->add_gradient_to(gradient);
  }
  if (returning_)
    device_.submit(
        op::Aggregate{lent_.add_back, returning_->received(), gradient, true, Phase::packing});
}

void PairGraph::find_dots(Count epoch, MatrixId rows) {
  fetch_targets(epoch, rows, [&](const Block& block) {
    device_.submit(op::WalkMessages{block.edges,
                                    {.rule = dot_rule(MessageStep::edge_gradient),
                                     .sources = block.targets,
                                     .edge_factors = scores_,
                                     .heads = 1,
                                     .output_gradient = rows,
                                     .factor_gradient = scores_}});
  });
}

void PairGraph::add_dots_gradient(MatrixId rows, MatrixId gradient, bool accumulate) {
  const auto weigh = [&](MessageStep step, const Block& block, MatrixId result, bool adds) {
    device_.submit(op::WalkMessages{block.edges,
                                    {.rule = dot_rule(step),
                                     .sources = block.targets,
                                     .edge_factors = scores_,
                                     .heads = 1,
                                     .output_gradient = rows,
                                     .result = result,
                                     .accumulate = adds}});
  };
  for (const Block& block : blocks_)
    weigh(MessageStep::reduce, block, gradient, std::exchange(accumulate, true));
  return_gradients(gradient, true, [&](const Block& block, MatrixId result, bool adds) {
    weigh(MessageStep::source_gradient, block, result, adds);
  });
}

void PairGraph::take_sources(MatrixId rows, MatrixId by_pair) {
  device_.submit(op::Aggregate{sources_.pick, rows, by_pair, false, Phase::packing});
}

void PairGraph::take_targets(Count epoch, MatrixId rows, MatrixId by_pair) {
  fetch_targets(epoch, rows, [&](const Block& block) {
    device_.submit(op::Aggregate{block.picker.pick, block.targets, by_pair,
                                 block.kind != own_target, Phase::packing});
  });
}

void PairGraph::add_sources_gradient(MatrixId by_pair, MatrixId gradient, bool accumulate) {
  device_.submit(op::Aggregate{sources_.add_back, by_pair, gradient, accumulate});
}

void PairGraph::add_targets_gradient(MatrixId by_pair, MatrixId gradient, bool accumulate) {
  return_gradients(gradient, accumulate, [&](const Block& block, MatrixId result, bool adds) {
    device_.submit(op::Aggregate{block.picker.add_back, by_pair, result, adds});
  });
}

}  // namespace halognn
