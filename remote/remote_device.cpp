#include "remote/remote_device.h"

#include <map>

#include "base/memory/mapping.h"

namespace halognn {
namespace {

class RemoteDevice final : public Device {
 public:
  explicit RemoteDevice(Connection& connection) : connection_(connection) {
    ask(request::Open{}, std::span(&facts_, 1));
  }
  RemoteDevice(const RemoteDevice&) = delete;
  RemoteDevice& operator=(const RemoteDevice&) = delete;
  ~RemoteDevice() override { connection_.defer(request::Close{}); }

  [[nodiscard]] std::string description() const override { return facts_.description.data(); }
  // As of the last answer.
  [[nodiscard]] double available_bytes() const override { return state_.available_bytes; }
  [[nodiscard]] Precision precision() const override { return facts_.precision; }
  [[nodiscard]] bool shares_edges() const override { return facts_.shares_edges; }
  [[nodiscard]] bool packs() const override { return facts_.packs; }

  Matrix zero_matrix(Count rows, Count columns) override {
    shapes_[last_id_ + 1] = {rows, columns};
    return make<MatrixId>(request::MakeMatrix{rows, columns});
  }
  Matrix sparse_matrix(SparseMatrix matrix) override { return make<MatrixId>(std::move(matrix)); }
  Floats floats(std::vector<float> values) override { return make<FloatsId>(std::move(values)); }
  Integers integers(std::vector<std::int64_t> values) override {
    return make<IntegersId>(std::move(values));
  }
  Edges edge_set(EdgeSet edges) override { return make<EdgeSetId>(std::move(edges)); }

  Adjacency adjacency(ScaledEdges edges) override {
    request::MakeAdjacency made{{},
                                edges.edges,
                                {edges.weights},
                                edges.sources,
                                {edges.source_scale.span()},
                                {edges.destination_scale.span()}};
    for (const auto& [id, sent] : sent_edges_) {
      if (sent.edges.lock() != edges.edges || sent.weights != edges.weights.data()) continue;
      made.like = {id};
      made.edges = nullptr;
      made.weights = {};
      break;
    }
    sent_edges_[last_id_ + 1] = {edges.edges, edges.weights.data()};
    return make<AdjacencyId>(std::move(made));
  }

  Mailbox mailbox(Count bytes) override {
    mailboxes_[last_id_ + 1] = {std::make_shared<Mapping>(Mapping::zeroed(bytes))};
    return make<MailboxId>(request::MakeMailbox{bytes});
  }

  // The values are copied, so these need not wait.
  void upload(MatrixId matrix, std::span<const float> values) override {
    connection_.order(request::Upload<MatrixId, float>{matrix, {values}});
  }
  void upload(FloatsId buffer, std::span<const float> values) override {
    connection_.order(request::Upload<FloatsId, float>{buffer, {values}});
  }
  void download(MatrixId matrix, std::span<float> values) override { fetch(matrix, values); }
  void download(const FloatRange& range, std::span<float> values) override { fetch(range, values); }
  void download(IntegersId buffer, std::span<std::int64_t> values) override {
    fetch(buffer, values);
  }

  std::span<std::byte> contents(MailboxId mailbox) override {
    if (!is_ready(mailbox)) collect();
    return mailboxes_.at(mailbox.id).bytes->as<std::byte>();
  }
  bool is_ready(MailboxId mailbox) override {
    return mailboxes_.at(mailbox.id).filled_by <= collections_;
  }

  // A mailbox has a twin on each side, so its two operations also carry its bytes across. Halo rows
  // thus cross twice, and one client with the whole graph is the fastest use of one device.
  void submit(const Op& operation) override {
    if (const auto* decode = std::get_if<op::DecodeRows>(&operation)) {
      const auto bytes = contents(decode->mailbox).first(coded_bytes(decode->output, decode->wire));
      connection_.order(request::Upload<MailboxId, std::byte>{decode->mailbox, {bytes}});
    }
    connection_.order(operation);
    is_state_stale_ = true;
    if (const auto* encode = std::get_if<op::EncodeRows>(&operation)) {
      Twin& twin = mailboxes_.at(encode->mailbox.id);
      const Count size = coded_bytes(encode->input, encode->encoding.wire);
      if (size == 0) return;
      connection_.ask(request::ReadMailbox{encode->mailbox, size},
                      twin.bytes->as<std::byte>().first(size), twin.bytes);
      twin.filled_by = collections_ + 1;
    }
  }

  void wait() override { ask(request::Wait{}, std::span<std::byte>()); }

  double seconds_in(Phase phase) override {
    if (is_state_stale_) wait();
    return state_.seconds.at(static_cast<std::size_t>(phase));
  }

 private:
  struct Twin {
    std::shared_ptr<Mapping> bytes;
    Count filled_by = 0;  // The collection that brings its latest rows.
  };
  struct SentEdges {
    std::weak_ptr<const Csr> edges;
    const float* weights;
  };

  template <class Id>
  Owned<Id> make(request::Order order) {
    connection_.order(std::move(order));
    return {*this, ++last_id_};
  }

  void release(std::uint32_t id) noexcept override {
    shapes_.erase(id);
    mailboxes_.erase(id);
    sent_edges_.erase(id);
    connection_.defer(request::Release{id});
  }

  DeviceState collect() {
    ++collections_;
    return connection_.collect();
  }

  template <class T>
  void ask(const request::Question& question, std::span<T> room) {
    connection_.ask(question, std::as_writable_bytes(room));
    state_ = collect();
    is_state_stale_ = false;
  }

  template <class Source, class T>
  void fetch(Source source, std::span<T> values) {
    if (!values.empty()) ask(request::Download<Source, T>{source, std::ssize(values)}, values);
  }

  [[nodiscard]] Count coded_bytes(MatrixId matrix, Wire wire) const {
    const auto [rows, columns] = shapes_.at(matrix.id);
    return rows * encoded_row_bytes(wire, columns);
  }

  Connection& connection_;
  DeviceFacts facts_{};
  DeviceState state_{};
  bool is_state_stale_ = false;
  std::uint32_t last_id_ = 0;
  Count collections_ = 0;
  std::map<std::uint32_t, request::MakeMatrix> shapes_;
  std::map<std::uint32_t, Twin> mailboxes_;
  std::map<std::uint32_t, SentEdges> sent_edges_;
};

}  // namespace

std::unique_ptr<Device> open_remote_device(Connection& connection) {
  return std::make_unique<RemoteDevice>(connection);
}

}  // namespace halognn
