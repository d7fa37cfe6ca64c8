#include "comm/distributed_graph.h"

namespace halognn {
namespace {

// Trains in the chosen mode and wire. Everything else is exact, in float32.
class ModalAggregator final : public Aggregator {
 public:
  ModalAggregator(std::shared_ptr<Exchange> exact, std::unique_ptr<Propagator> forward,
                  std::unique_ptr<Propagator> backward, Encoding encoding)
      : exact_(std::move(exact)),
        forward_(std::move(forward)),
        backward_(std::move(backward)),
        encoding_(encoding) {}

  void forward(const Pass& pass, MatrixId input, MatrixId output, bool accumulate) override {
    if (!pass.training) return exact_->run({}, input, output, accumulate);
    epoch_ = pass.epoch;
    forward_->run({epoch_, encoding_of_pass(0), input, output, accumulate});
  }

  void backward(MatrixId output_gradient, MatrixId input_gradient, bool accumulate) override {
    backward_->run({epoch_, encoding_of_pass(1), output_gradient, input_gradient, accumulate});
  }

 private:
  [[nodiscard]] Encoding encoding_of_pass(int pass) const {
    return {encoding_.wire, derive_key(encoding_.key, epoch_, pass)};
  }

  std::shared_ptr<Exchange> exact_;
  std::unique_ptr<Propagator> forward_;
  std::unique_ptr<Propagator> backward_;
  Encoding encoding_;
  Count epoch_ = 0;
};

}  // namespace

DistributedGraph::DistributedGraph(Device& device, Communicator& ranks, GraphPlan plan,
                                   const ExchangeOptions& options, std::uint64_t rounding_key)
    : link_{device, ranks}, plan_(std::move(plan)), options_(options), rounding_key_(rounding_key) {
  // With no edge cut, every mode is exact, and this is the cheapest.
  if (plan_.cut_share == 0) options_.mode = ExchangeMode::exact;
}

std::unique_ptr<Aggregator> DistributedGraph::aggregator(const AggregatorUse& use) {
  auto exact = exchange(Reach::everywhere, Direction::forward, use.width);
  auto forward = use.trains ? propagator(use, Direction::forward) : nullptr;
  auto backward = use.needs_backward ? propagator(use, Direction::backward) : nullptr;
  return std::make_unique<ModalAggregator>(
      std::move(exact), std::move(forward), std::move(backward),
      Encoding{options_.wire, derive_key(rounding_key_, link_.ranks.rank(), ++aggregators_made_)});
}

std::unique_ptr<Propagator> DistributedGraph::propagator(const AggregatorUse& use,
                                                         Direction direction) {
  const Reach reach = use.last_layer ? Reach::training : Reach::everywhere;
  const bool delayed = options_.mode == ExchangeMode::delayed;
  if (options_.mode == ExchangeMode::exact ||
      (delayed && use.last_layer && !options_.delay_output)) {
    return exact_propagator(exchange(reach, direction, use.width));
  }

  Route local = route(reach, direction);
  if (direction == Direction::backward) {
    local.source_scale = gained_scale(reach, 1, 0);
    return local_propagator(link_.device, local,
                            delayed ? exchange(reach, direction, use.width) : nullptr);
  }
  local.interior_scale = gained_scale(reach, 1, 0);
  if (!delayed) return local_propagator(link_.device, local, nullptr);
  Route correction = route(reach, direction);
  correction.interior_scale = gained_scale(reach, -1, 1);
  return delayed_propagator(
      link_, {local, correction, plan_.everywhere.owned(), use.width, options_.delay});
}

const RoutePlan& DistributedGraph::plan_for(Reach reach) const {
  return reach == Reach::training ? plan_.to_training : plan_.everywhere;
}

const Route& DistributedGraph::route(Reach reach, Direction direction) {
  if (!routes_.contains({reach, direction})) {
    const RoutePlan& plan = plan_for(reach);
    routes_[{reach, direction}] =
        make_route(link_.device, direction == Direction::forward ? plan : transposed(plan));
  }
  return routes_[{reach, direction}];
}

Floats DistributedGraph::gained_scale(Reach reach, float gain_weight, float constant) {
  std::vector<float> scales = plan_for(reach).destination_scale;
  for (std::size_t row = 0; row < scales.size(); ++row)
    scales[row] *= gain_weight * plan_.interior_gain[row] + constant;
  return link_.device.floats(std::move(scales));
}

std::shared_ptr<Exchange> DistributedGraph::exchange(Reach reach, Direction direction,
                                                     Count width) {
  std::weak_ptr<Exchange>& known = exchanges_[{reach, direction, width}];
  std::shared_ptr<Exchange> shared = known.lock();
  if (!shared) known = shared = std::make_shared<Exchange>(link_, route(reach, direction), width);
  return shared;
}

}  // namespace halognn
