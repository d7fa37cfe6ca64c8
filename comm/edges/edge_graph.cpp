#include "comm/edges/edge_graph.h"

namespace halognn {

EdgeGraph::EdgeGraph(HaloLink& link, WalkPlan plan, bool trains)
    : link_(link), plan_(std::move(plan)) {
  const RoutePlan& route = plan_.route;
  const auto add_block = [&](std::shared_ptr<const Csr> edges, bool from_copies, bool to_partials) {
    EdgeSet set{std::move(edges), size_};
    size_ += set.incoming->size();
    if (trains) set.index_by_source(from_copies ? route.copies.held() : route.owned());
    blocks_.push_back({device().edge_set(std::move(set)), from_copies, to_partials});
  };
  add_block(route.owned_to_owned, false, false);
  if (link.ranks.size() == 1) return;
  add_block(route.owned_to_partial, false, true);
  add_block(route.copy_to_owned, true, false);
  add_block(route.copy_to_partial, true, true);
  copies_ = replication_of(route.copies);
  partials_ = replication_of(route.partials);
}

EdgeGraph::Replication EdgeGraph::replication_of(const Replicas& replicas) const {
  const auto picks = std::make_shared<Csr>(selection(replicas.lent.entries));
  return {&replicas, device().adjacency({picks, vertices()}),
          device().edge_set({std::make_shared<Csr>(transposed(*picks, vertices()))})};
}

const Csr& EdgeGraph::edges_of(bool from_copies, bool to_partials) const {
  const RoutePlan& route = plan_.route;
  if (from_copies) return to_partials ? *route.copy_to_partial : *route.copy_to_owned;
  return to_partials ? *route.owned_to_partial : *route.owned_to_owned;
}

Floats EdgeGraph::factors_for(Reducer reducer) {
  std::vector<float> factors(vertices());
  for (Count row = 0; row < vertices(); ++row) {
    const float of_mean = plan_.route.destination_scale[row];
    factors[row] = reducer == Reducer::mean || of_mean == 0 ? of_mean : 1;
  }
  return device().floats(std::move(factors));
}

IntegersId EdgeGraph::edge_keys() {
  if (edge_keys_.id()) return edge_keys_;
  std::vector<std::int64_t> keys;
  keys.reserve(size_);
  for (const EdgeBlock& block : blocks_) {
    const auto& sources = block.from_copies ? plan_.rows.copies : plan_.rows.owned;
    const auto& destinations = block.to_partials ? plan_.rows.partials : plan_.rows.owned;
    edges_of(block.from_copies, block.to_partials).for_each([&](Count row, LocalId source) {
      keys.push_back(std::bit_cast<std::int64_t>(derive_key(destinations[row], sources[source])));
    });
  }
  return edge_keys_ = device().integers(std::move(keys));
}

SharedRows::SharedRows(EdgeGraph& graph, End end, Count width) : graph_(graph), end_(end) {
  HaloBuffers own(graph.device());
  if (const Replicas* replicas = graph.at(end).replicas)
    channel_.emplace(graph.link_, Traffic{replicas->lent.offsets, replicas->held_offsets}, width,
                     own);
}

void SharedRows::share(MatrixId owned) {
  owned_ = owned;
  held_ = {};
  if (!channel_) return;
  graph_.device().submit(
      op::Aggregate{graph_.at(end_).pick, owned, channel_->outgoing(), false, Phase::packing});
  channel_->start({});
  channel_->send();
}

MatrixId SharedRows::at(const EdgeBlock& block) {
  if (!block.has_replicas_at(end_)) return owned_;
  if (!held_) held_ = channel_->received();
  return held_;
}

GatheredRows::GatheredRows(EdgeGraph& graph, End end, Count width) : graph_(graph), end_(end) {
  HaloBuffers own(graph.device());
  if (const Replicas* replicas = graph.at(end).replicas)
    channel_.emplace(graph.link_, Traffic{replicas->held_offsets, replicas->lent.offsets}, width,
                     own);
}

void GatheredRows::gather(Reducer reducer, MatrixId owned, bool accumulate, const Walk& walk) {
  const End other_end = end_ == End::source ? End::destination : End::source;
  for (const EdgeBlock& block : graph_.blocks()) {
    const bool held = block.has_replicas_at(end_);
    walk(block, held ? channel_->outgoing() : owned,
         block.has_replicas_at(other_end) || (accumulate && !held));
  }
  if (!channel_) return;
  channel_->start({});
  channel_->send();
  graph_.device().submit(
      op::WalkMessages{graph_.at(end_).fold,
                       {.rule = {MessageStep::reduce, Operator::copy_source, reducer},
                        .sources = channel_->received(),
                        .result = owned,
                        .accumulate = true}});
}

}  // namespace halognn
