#include "comm/distributed_graph.h"

namespace halognn {

DistributedGraph::DistributedGraph(Device& device, Communicator& ranks, GraphPlan plan,
                                   ExchangeOptions options, std::uint64_t rounding_key, bool trains)
    : link_{device, ranks},
      nodes_(plan.nodes),
      cut_share_(plan.cut_share),
      rounding_key_(rounding_key) {
  // With no edge cut, every mode is exact, and this is the cheapest.
  if (cut_share_ == 0) options.mode = ExchangeMode::exact;
  for (auto& [rule, sums] : plan.sums) sums_.try_emplace(rule, link_, std::move(sums), options);
  for (auto& [loops, walks] : plan.walks)
    walks_.try_emplace(loops, link_, std::move(walks), trains);
  const DenseMatrix& features = plan.edge_values.features;
  if (features.columns == 0) {
    edge_weights_ = device.floats(std::move(plan.edge_values.weights));
    return;
  }
  edge_features_ =
      device.zero_matrix(std::ssize(features.values) / features.columns, features.columns);
  device.upload(edge_features_, features.values);
}

std::unique_ptr<Aggregator> DistributedGraph::aggregator(const SumRule& rule,
                                                         const AggregatorUse& use) {
  return sums_.at(rule).aggregator(
      use, derive_key(rounding_key_, link_.ranks.rank(), ++aggregators_made_));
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
