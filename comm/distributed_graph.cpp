#include "comm/distributed_graph.h"

namespace halognn {

class DistributedGraph::ExactAggregator final : public Aggregator {
 public:
  ExactAggregator(DistributedGraph& graph, const AggregatorUse& use)
      : graph_(graph),
        training_route_(use.last_layer ? graph.forward_to_training_ : graph.forward_),
        forward_(graph.exchange(graph.forward_, use.width, false)) {
    if (!use.needs_backward) return;
    backward_route_ = &graph.backward_route(use.last_layer);
    backward_ = graph.exchange(*backward_route_, use.width, true);
  }

  void forward(const Pass& pass, MatrixId input, MatrixId output, bool accumulate) override {
    const Count bytes =
        forward_->run(pass.training ? training_route_ : graph_.forward_, input, output, accumulate);
    if (pass.training) graph_.halo_bytes_ += bytes;
  }

  void backward(MatrixId output_gradient, MatrixId input_gradient, bool accumulate) override {
    graph_.halo_bytes_ +=
        backward_->run(*backward_route_, output_gradient, input_gradient, accumulate);
  }

 private:
  DistributedGraph& graph_;
  const Route& training_route_;
  const Route* backward_route_ = nullptr;
  std::shared_ptr<ExactExchange> forward_;
  std::shared_ptr<ExactExchange> backward_;
};

DistributedGraph::DistributedGraph(Device& device, Communicator& ranks, ShardTopology topology,
                                   Propagation propagation, std::vector<bool> is_training_vertex)
    : device_(device), ranks_(ranks), is_training_vertex_(std::move(is_training_vertex)) {
  apply_loop_rule(propagation.loops, topology.edges.owned_to_owned, topology.in_degrees);
  std::vector<float> scales = degree_scales(propagation.scaling, topology.in_degrees);
  plan_ = {.edges = std::make_shared<EdgeBlocks>(std::move(topology.edges)),
           .copies = std::move(topology.copies),
           .partials = std::move(topology.partials),
           .destination_scale = device.floats(scales)};
  if (propagation.scaling == Propagation::Scaling::symmetric)
    plan_.source_scale = plan_.destination_scale;
  forward_ = make_route(device, plan_);

  for (std::size_t vertex = 0; vertex < scales.size(); ++vertex) {
    if (!is_training_vertex_[vertex]) scales[vertex] = 0;
  }
  forward_to_training_ = forward_;
  forward_to_training_.destination_scale = device.floats(std::move(scales));
}

std::unique_ptr<Aggregator> DistributedGraph::aggregator(const AggregatorUse& use) {
  return std::make_unique<ExactAggregator>(*this, use);
}

const Route& DistributedGraph::backward_route(bool last_layer) {
  if (!backward_routes_.contains(last_layer)) {
    const std::vector<bool> all(is_training_vertex_.size(), true);
    backward_routes_[last_layer] =
        make_route(device_, transposed(plan_, last_layer ? is_training_vertex_ : all));
  }
  return backward_routes_[last_layer];
}

std::shared_ptr<ExactExchange> DistributedGraph::exchange(const Route& layout, Count width,
                                                          bool backward) {
  std::weak_ptr<ExactExchange>& known = exchanges_[{width, backward}];
  std::shared_ptr<ExactExchange> shared = known.lock();
  if (!shared) known = shared = std::make_shared<ExactExchange>(device_, ranks_, layout, width);
  return shared;
}

}  // namespace halognn
