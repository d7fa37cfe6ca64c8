#include "device/dry_device.h"

#include "base/machine.h"
#include "dense/cpu/packed_matrix.h"
#include "device/buffer_bytes.h"

namespace halognn {

std::uint32_t DryDevice::keep(Buffer buffer) {
  held_.host += buffer.footprint.host;
  held_.gpu += buffer.footprint.gpu;
  buffers_.emplace(++last_id_, std::move(buffer));
  return last_id_;
}

std::uint32_t DryDevice::keep_own(Count bytes) {
  return keep({on_gpu_ ? Footprint{0, bytes} : Footprint{bytes, 0}});
}

template <class Shared>
std::uint32_t DryDevice::keep_shared(Shared edges) {
  if (on_gpu_) return keep_own(buffer_bytes(edges));
  return keep({{}, std::make_shared<Shared>(std::move(edges))});
}

void DryDevice::release(std::uint32_t id) noexcept {
  const auto buffer = buffers_.find(id);
  held_.host -= buffer->second.footprint.host;
  held_.gpu -= buffer->second.footprint.gpu;
  most_growth_ -= buffer->second.most_growth;
  buffers_.erase(buffer);
}

void DryDevice::sample() {
  peak_host_buffers_ = std::max(peak_host_buffers_, held_.host + unread_bytes_ + most_growth_);
  peak_ = {std::max(peak_.host, resident_bytes() + held_.host + unread_bytes_),
           std::max(peak_.gpu, held_.gpu)};
}

Matrix DryDevice::zero_matrix(Count rows, Count columns) {
  return {*this, keep_own(matrix_bytes(rows, columns, precision_))};
}
Matrix DryDevice::dense_matrix(Count rows, Count columns, std::vector<float> values) {
  sample();
  if (std::exchange(values, {}).empty()) unread_bytes_ = 0;
  return zero_matrix(rows, columns);
}
Matrix DryDevice::sparse_matrix(SparseMatrix matrix) {
  return {*this, keep_own(buffer_bytes(matrix))};
}
Floats DryDevice::floats(std::vector<float> values) {
  return {*this, keep_own(buffer_bytes(values))};
}
Integers DryDevice::integers(std::vector<std::int64_t> values) {
  return {*this, keep_own(buffer_bytes(values))};
}
Adjacency DryDevice::adjacency(ScaledEdges edges) { return {*this, keep_shared(std::move(edges))}; }
Edges DryDevice::edge_set(EdgeSet edges) { return {*this, keep_shared(std::move(edges))}; }

Mailbox DryDevice::mailbox(Count bytes) {
  return {*this, keep({{bytes, on_gpu_ ? bytes : 0}, {}, Mapping::reserved(bytes)})};
}

void DryDevice::submit(const Op& operation) {
  const auto* reshape = std::get_if<op::Reshape>(&operation);
  if (reshape == nullptr || !reshape->packed) return;
  Buffer& buffer = buffers_.at(reshape->matrix.id);
  const Count growth =
      PackedMatrix::most_bytes({nullptr, reshape->rows, reshape->columns}) - buffer.footprint.host;
  if (growth > buffer.most_growth)
    most_growth_ += growth - std::exchange(buffer.most_growth, growth);
}

}  // namespace halognn
