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
    walks_.try_emplace(loops, link_, std::move(walks), trains);
  if (plan.edge_weights) edge_weights_ = device().floats(std::move(*plan.edge_weights));
  if (const auto& features = plan.edge_features) {
    edge_features_ =
        device().zero_matrix(std::ssize(features->values) / features->columns, features->columns);
    device().upload(edge_features_, features->values);
  }
}

void DistributedGraph::average(FloatsId sums, Count size) {
  const FloatRange all{sums, 0, size};
  if (link_.ranks.size() > 1) {
    std::vector<float> values(size);
    link_.device.download(all, values);
    link_.ranks.start_sum(values).wait();
    link_.device.upload(sums, values);
  }
  link_.device.submit(op::Blend{all, all, size, static_cast<float>(ratio(1, nodes_))});
}

}  // namespace halognn
