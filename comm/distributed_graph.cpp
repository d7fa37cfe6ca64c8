#include "comm/distributed_graph.h"

namespace halognn {

GraphNeeds DistributedGraph::lacking(GraphNeeds needs) const {
  std::erase_if(needs.sums, [&](const SumRule& rule) { return sums_.contains(rule); });
  std::erase_if(needs.walks, [&](SumRule::Loops loops) { return walks_.contains(loops); });
  needs.edge_weights &= !edge_weights_.id();
  needs.edge_features &= !edge_features_.id();
  return needs;
}

void DistributedGraph::add(GraphPlan plan, bool trains) {
  nodes_ = plan.nodes;
  cut_share_ = plan.cut_share;
  for (auto& [rule, sums] : plan.sums) sums_.try_emplace(rule, link_, std::move(sums));
  for (auto& [loops, walks] : plan.walks)
    walks_.try_emplace(loops, link_, std::move(walks), trains, loops != attention_loops);
  if (plan.edge_weights) edge_weights_ = device().floats(std::move(*plan.edge_weights));
  if (const auto& features = plan.edge_features) {
    edge_features_ =
        device().zero_matrix(std::ssize(features->values) / features->columns, features->columns);
    device().upload(edge_features_, features->values);
  }
}

Count DistributedGraph::compact_sets(Goal goal, Count most, Count width) {
  const auto untyped = std::ranges::find(sums_, SumRule::every_type,
                                         [](const auto& sum) { return sum.first.edge_type; });
  const RoutePlan* edges = untyped == sums_.end() ? nullptr : &untyped->second.everywhere();
  for (Count hops = 0; hops < most; ++hops) {
    if (hops > 0) demand_.spread(link_.ranks, *edges, {goal, hops});
    const std::vector<LocalId>& wanted = *demand_.list({goal, hops});
    std::array<Count, 2> counts{std::ssize(wanted)};
    for (const LocalId vertex : wanted)
      counts[1] += edges == nullptr ? 0 : edges->owned_to_owned->degree(vertex);
    link_.ranks.sum(counts);
    // Such a set has its own copy of its edges, which must not outweigh the entries that it saves.
    const auto [vertices, copied_edges] = counts;
    if (2 * vertices > nodes_ || copied_edges > (nodes_ - vertices) * width) return hops;
  }
  return most;
}

Count DistributedGraph::summed_entries() const {
  Count entries = 0;
  for (const auto& [rule, sums] : sums_) entries += sums.trained_entries();
  for (const auto& [loops, walks] : walks_) entries += walks.size();
  return entries;
}

void DistributedGraph::hide(const HiddenLinks& hidden) {
  hidden_ = hidden;
  for (auto& [rule, sums] : sums_) sums.hide(hidden);
}

void DistributedGraph::average(FloatsId sums, Count size) {
  const FloatRange all{sums, 0, size};
  if (DirectLink* direct = link_.direct()) {
    direct->start_sum(all);
    link_.finish_direct("a sum over all ranks");
  } else if (link_.ranks.size() > 1) {
    std::vector<float> values(size);
    link_.device.download(all, values);
    link_.ranks.start_sum(values).wait();
    link_.device.upload(sums, values);
  }
  link_.device.submit(op::Blend{all, all, size, static_cast<float>(ratio(1, nodes_))});
}

}  // namespace halognn
