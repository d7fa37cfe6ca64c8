// Where a rank's buffers live and its operations run. Operations take effect in the order of their
// submission, possibly later, and a failure may surface at the next call that waits.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "aggregate/edge_set.h"
#include "aggregate/scaled_edges.h"
#include "base/sparse_matrix.h"
#include "device/ops.h"

namespace halognn {

class Device;
class DirectLink;

// Shares one buffer, which goes with its last owner. The device must outlive them all.
template <class Id>
class Owned {
 public:
  Owned() = default;
  Owned(Device& device, std::uint32_t id);

  // NOLINTNEXTLINE(google-explicit-constructor): operations name buffers by handle.
  operator Id() const { return id_; }
  [[nodiscard]] Id id() const { return id_; }

 private:
  Id id_;
  std::shared_ptr<Device> releaser_;
};

using Matrix = Owned<MatrixId>;
using Floats = Owned<FloatsId>;
using Integers = Owned<IntegersId>;
using Adjacency = Owned<AdjacencyId>;
using Edges = Owned<EdgeSetId>;
using Mailbox = Owned<MailboxId>;

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string description() const = 0;
  // An upper bound on further buffers: a GPU's free memory, or all of a CPU's.
  [[nodiscard]] virtual double available_bytes() const = 0;
  // That of its dense matrices. Floats, and so weights, their gradients and Adam, are float32.
  [[nodiscard]] virtual Precision precision() const { return Precision::fp32; }
  // Whether its buffers take the memory of this rank's host.
  [[nodiscard]] virtual bool is_host() const { return false; }
  // Whether adjacencies use their edges where they are, so that several cost no more than one.
  [[nodiscard]] virtual bool shares_edges() const { return false; }
  // Whether it gains by holding activations packed, and by working on a slab of columns at a time.
  [[nodiscard]] virtual bool packs() const { return false; }

  // Null if its data can reach other ranks only through the host.
  virtual DirectLink* direct_link() { return nullptr; }

  virtual Matrix zero_matrix(Count rows, Count columns) = 0;
  // A device on the host frees the values as it copies them, and so never holds them twice.
  virtual Matrix dense_matrix(Count rows, Count columns, std::vector<float> values) {
    Matrix matrix = zero_matrix(rows, columns);
    upload(matrix, std::exchange(values, {}));
    return matrix;
  }
  virtual Matrix sparse_matrix(SparseMatrix matrix) = 0;
  virtual Floats floats(std::vector<float> values) = 0;
  virtual Integers integers(std::vector<std::int64_t> values) = 0;
  virtual Adjacency adjacency(ScaledEdges edges) = 0;
  virtual Edges edge_set(EdgeSet edges) = 0;
  virtual Mailbox mailbox(Count bytes) = 0;

  // The caller may reuse its values at once. Host values are whole rows, row-major and unpadded.
  virtual void upload(MatrixId matrix, std::span<const float> values) = 0;
  virtual void upload(FloatsId buffer, std::span<const float> values) = 0;
  virtual void download(MatrixId matrix, std::span<float> values) = 0;
  virtual void download(const FloatRange& range, std::span<float> values) = 0;
  virtual void download(IntegersId buffer, std::span<std::int64_t> values) = 0;

  // Waits only for the operations that use the mailbox. The bytes are the caller's until the next.
  virtual std::span<std::byte> contents(MailboxId mailbox) = 0;
  // Whether contents() would return at once.
  virtual bool is_ready(MailboxId mailbox) = 0;

  virtual void submit(const Op& operation) = 0;
  virtual void wait() = 0;
  // All the time so far, once every operation has ended.
  virtual double seconds_in(Phase phase) = 0;

 private:
  template <class Id>
  friend class Owned;
  virtual void release(std::uint32_t id) noexcept = 0;
};

template <class Id>
Owned<Id>::Owned(Device& device, std::uint32_t id)
    : id_{id}, releaser_(&device, [id](Device* owner) { owner->release(id); }) {}

}  // namespace halognn
