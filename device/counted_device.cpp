#include "device/counted_device.h"

#include "base/byte_size.h"
#include "base/error.h"
#include "device/buffer_bytes.h"

namespace halognn {

CountedDevice::Charge CountedDevice::charge_for(Count bytes) {
  if (quota_ && held_bytes_ + bytes > *quota_) {
    throw InputError(
        "a client needs at least {}, over its quota of {}; raise 'serve --quota', use more ranks, "
        "or lower --hidden",
        format_bytes(held_bytes_ + bytes), format_bytes(*quota_));
  }
  held_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return {this, [bytes](CountedDevice* device) { device->held_bytes_ -= bytes; }};
}

template <class Id>
Owned<Id> CountedDevice::keep(Charge charge, Owned<Id> buffer) {
  const std::uint32_t id = buffer.id().id;
  buffers_[id] = {std::move(charge), std::make_shared<Owned<Id>>(std::move(buffer))};
  return {*this, id};
}

Matrix CountedDevice::zero_matrix(Count rows, Count columns) {
  const Charge charge = charge_for(matrix_bytes(rows, columns, precision()));
  return keep(charge, inner().zero_matrix(rows, columns));
}

Matrix CountedDevice::sparse_matrix(SparseMatrix matrix) {
  const Charge charge = charge_for(buffer_bytes(matrix));
  return keep(charge, inner().sparse_matrix(std::move(matrix)));
}

Floats CountedDevice::floats(std::vector<float> values) {
  const Charge charge = charge_for(buffer_bytes(values));
  return keep(charge, inner().floats(std::move(values)));
}

Integers CountedDevice::integers(std::vector<std::int64_t> values) {
  const Charge charge = charge_for(buffer_bytes(values));
  return keep(charge, inner().integers(std::move(values)));
}

Adjacency CountedDevice::adjacency(ScaledEdges edges) {
  Charge charge =
      shares_edges() ? shared_edges_[edges.edges.get()].lock() : charge_for(buffer_bytes(edges));
  if (!charge) {
    charge = charge_for(buffer_bytes(*edges.edges) + narrow<Count>(edges.weights.size_bytes()));
    shared_edges_[edges.edges.get()] = charge;
  }
  return keep(charge, inner().adjacency(std::move(edges)));
}

Edges CountedDevice::edge_set(EdgeSet edges) {
  const Charge charge = charge_for(buffer_bytes(edges, !shares_edges()));
  return keep(charge, inner().edge_set(std::move(edges)));
}

Mailbox CountedDevice::mailbox(Count bytes) {
  const Charge charge = charge_for(bytes);
  return keep(charge, inner().mailbox(bytes));
}

}  // namespace halognn
