#include "remote/served_device.h"

namespace halognn {

void ServedDevice::obey(request::Order order) {
  std::visit([this](auto& alternative) { this->run(std::move(alternative)); }, order);
}

template <class Id>
void ServedDevice::keep(Owned<Id> buffer) {
  if (buffer.id().id != ++last_id_)
    throw std::logic_error("a served device must number its buffers in order");
  buffers_[last_id_] = std::make_shared<Owned<Id>>(std::move(buffer));
}

void ServedDevice::run(request::MakeAdjacency order) {
  ScaledEdges edges;
  if (order.like) {
    edges = edges_.at(order.like.id);
  } else {
    const auto both = std::make_shared<std::pair<std::shared_ptr<const Csr>, std::vector<float>>>(
        order.edges, std::move(order.weights.received));
    edges = {.edges = {both, order.edges.get()}, .weights = both->second};
  }
  edges_[last_id_ + 1] = edges;
  edges.sources = order.sources;
  edges.source_scale = Scales(std::move(order.source_scale.received));
  edges.destination_scale = Scales(std::move(order.destination_scale.received));
  keep(device_.adjacency(std::move(edges)));
}

void ServedDevice::run(request::Release order) {
  buffers_.erase(order.id);
  edges_.erase(order.id);
}

}  // namespace halognn
