#include "comm/halo/sum_graph.h"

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

  StaleRows* stale_rows() override { return dynamic_cast<StaleRows*>(forward_.get()); }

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

SumGraph::SumGraph(HaloLink& link, SumPlan plan) : link_(link), plan_(std::move(plan)) {
  if (!plan_.vertices.empty())
    vertices_ = link.device.integers({plan_.vertices.begin(), plan_.vertices.end()});
}

std::unique_ptr<Aggregator> SumGraph::aggregator(const AggregatorUse& use,
                                                 const ExchangeOptions& options,
                                                 std::uint64_t rounding_key) {
  auto exact = exchange(Reach::everywhere, Direction::forward, use.width);
  auto forward = use.trains ? propagator(use, options, Direction::forward) : nullptr;
  auto backward = use.needs_backward ? propagator(use, options, Direction::backward) : nullptr;
  return std::make_unique<ModalAggregator>(std::move(exact), std::move(forward),
                                           std::move(backward),
                                           Encoding{options.wire, rounding_key});
}

std::unique_ptr<Propagator> SumGraph::propagator(const AggregatorUse& use,
                                                 const ExchangeOptions& options,
                                                 Direction direction) {
  const Reach reach = use.training_rows_only ? Reach::training : Reach::everywhere;
  const bool delayed = options.mode == ExchangeMode::delayed;
  if (options.mode == ExchangeMode::exact || (delayed && use.last_layer && !options.delay_output)) {
    return exact_propagator(exchange(reach, direction, use.width));
  }

  const Adjacency& local = approximate_interior(reach, direction, Interior::local);
  if (!delayed) return local_propagator(link_.device, local, nullptr);
  if (direction == Direction::backward) {
    return local_propagator(link_.device, local, exchange(reach, direction, use.width));
  }
  Route correction = route(reach, direction);
  correction.owned_to_owned = approximate_interior(reach, direction, Interior::correction);
  return delayed_propagator(link_, {local, correction, plan_.everywhere.owned(), use.width,
                                    options.delay, plan_.vertices});
}

const RoutePlan& SumGraph::plan_for(Reach reach, Direction direction) {
  const RoutePlan& forward = reach == Reach::training ? plan_.to_training : plan_.everywhere;
  if (direction == Direction::forward) return forward;
  if (!backward_plans_.contains(reach)) backward_plans_[reach] = transposed(forward);
  return backward_plans_[reach];
}

const Route& SumGraph::route(Reach reach, Direction direction) {
  if (!routes_.contains({reach, direction})) {
    routes_[{reach, direction}] = make_route(link_.device, plan_for(reach, direction));
  }
  return routes_[{reach, direction}];
}

const Adjacency& SumGraph::approximate_interior(Reach reach, Direction direction,
                                                Interior interior) {
  Adjacency& known = interiors_[{reach, direction, interior}];
  if (known.id()) return known;
  ScaledEdges edges = plan_for(reach, direction).interior();
  Scales& gained = direction == Direction::forward ? edges.destination_scale : edges.source_scale;
  std::vector<float> factors = plan_.interior_gain;
  for (Count row = 0; row < std::ssize(factors); ++row) {
    factors[row] = gained[row] * (interior == Interior::local ? factors[row] : 1 - factors[row]);
  }
  gained = Scales(std::move(factors));
  return known = link_.device.adjacency(std::move(edges));
}

std::shared_ptr<Exchange> SumGraph::exchange(Reach reach, Direction direction, Count width) {
  std::weak_ptr<Exchange>& known = exchanges_[{reach, direction, width}];
  std::shared_ptr<Exchange> shared = known.lock();
  if (!shared)
    known = shared = std::make_shared<Exchange>(link_, route(reach, direction), width,
                                                HaloBuffers(link_.device, &link_.pool));
  return shared;
}

}  // namespace halognn
