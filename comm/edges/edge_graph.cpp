#include "comm/edges/edge_graph.h"

namespace halognn {

EdgeGraph::EdgeGraph(HaloLink& link, WalkPlan plan, bool trains, bool have_values)
    : link_(link), plan_(std::move(plan)) {
  const RoutePlan& route = plan_.route;
  const auto add_block = [&](std::shared_ptr<const Csr> edges, bool from_copies, bool to_partials) {
    EdgeSet set{std::move(edges), size_, have_values};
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
          device().edge_set({.incoming = std::make_shared<Csr>(transposed(*picks, vertices())),
                             .have_values = false})};
}

Floats EdgeGraph::factors_for(Reducer reducer) {
  std::vector<float> factors(vertices());
  for (Count row = 0; row < vertices(); ++row) {
    const float of_mean = plan_.route.destination_scale[row];
    factors[row] = reducer == Reducer::mean || of_mean == 0 ? of_mean : 1;
  }
  return device().floats(std::move(factors));
}

void EdgeGraph::open_dataset_rows() {
  if (dataset_rows_.id()) return;
  dataset_rows_ = device().integers(plan_.rows.owned);
  copies_.dataset_rows = device().integers(plan_.rows.copies);
  partials_.dataset_rows = device().integers(plan_.rows.partials);
}

SharedRows::SharedRows(EdgeGraph& graph, End end, Count width) : graph_(graph), end_(end) {
  HaloBuffers own(graph.link_, HaloBuffers::Use::own);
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
  HaloBuffers own(graph.link_, HaloBuffers::Use::own);
  if (const Replicas* replicas = graph.at(end).replicas)
    channel_.emplace(graph.link_, Traffic{replicas->held_offsets, replicas->lent.offsets}, width,
                     own);
}

void GatheredRows::gather(Reducer reducer, MatrixId owned, bool accumulate, const Walk& walk) {
  for (const EdgeBlock& block : graph_.blocks()) {
    const WrittenRows part = target(block, {owned, accumulate});
    walk(block, part.matrix, part.accumulate);
  }
  send();
  combine_into(owned, reducer);
}

WrittenRows GatheredRows::target(const EdgeBlock& block, const WrittenRows& owned) const {
  const bool is_second =
      block.has_replicas_at(end_ == End::source ? End::destination : End::source);
  if (block.has_replicas_at(end_)) return {channel_.value().outgoing(), is_second};
  return {owned.matrix, is_second || owned.accumulate};
}

void GatheredRows::send() {
  if (!channel_) return;
  channel_->start({});
  channel_->send();
}

void GatheredRows::combine_into(MatrixId owned, Reducer reducer) {
  if (!channel_) return;
  graph_.device().submit(
      op::WalkMessages{fold(),
                       {.rule = {MessageStep::reduce, Operator::copy_source, reducer},
                        .sources = received(),
                        .result = owned,
                        .accumulate = true}});
}

}  // namespace halognn
