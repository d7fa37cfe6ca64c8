#include "remote/server.h"

#include <omp.h>

#include <list>

#include "base/error.h"
#include "base/machine.h"
#include "remote/served_device.h"

namespace halognn {
namespace {

class Session {
 public:
  Session(Communicator& world, Count client, const ServerOptions& options, Count turn)
      : link_(world, client, Link::Backlog::unbounded),
        options_(options),
        turn_(turn),
        usage_{client} {}

  [[nodiscard]] bool has_left() const { return has_left_; }
  [[nodiscard]] bool has_work() { return !has_left_ && link_.has_input(); }
  [[nodiscard]] const ClientUsage& usage() const { return usage_; }

  void run_batch() {
    do {
      auto request = decoded<Request>(link_);
      std::visit([this](auto& alternative) { this->take(std::move(alternative)); }, request);
    } while (link_.is_mid_message());
  }

 private:
  template <class Step>
  void attempt(Step step) {
    if (!reply_.failure.empty()) return;
    try {
      step();
    } catch (const std::exception& error) {
      reply_ = {fmt::format("the server on {}: {}", host_name().data(), describe(error)),
                is_input_error(error)};
      usage_.failed = true;
      take(request::Close{});
    }
  }

  void take(request::Order order) {
    attempt([&] { served_->obey(std::move(order)); });
  }

  void take(const request::Question& question) {
    if (std::holds_alternative<request::Open>(question)) reply_ = {};
    std::span<const std::byte> bytes;
    attempt([&] {
      bytes = std::visit([this](const auto& alternative) { return this->answer(alternative); },
                         question);
      if (std::holds_alternative<request::ReadMailbox>(question)) return;
      reply_.state = {{device().seconds_in(Phase::aggregation), device().seconds_in(Phase::dense),
                       device().seconds_in(Phase::packing)},
                      device().available_bytes()};
    });
    reply_.asks_to_stop = options_.stop_requested();
    encode(link_, reply_);
    if (reply_.failure.empty()) link_.write(bytes);
    link_.flush();
    answer_.reset();
    ++usage_.answers;
  }

  void take(request::Close /*request*/) {
    if (served_) usage_.peak_bytes = std::max(usage_.peak_bytes, device().peak_bytes());
    served_.reset();
  }

  void take(request::Leave /*request*/) {
    take(request::Close{});
    usage_.bytes_received = link_.bytes_read();
    usage_.bytes_sent = link_.bytes_written();
    has_left_ = true;
  }

  CountedDevice& device() { return served_->device(); }

  // It lasts until the answer is sent.
  template <class T>
  std::span<T> room_for(Count size) {
    const auto values = std::make_shared<std::vector<T>>(size);
    answer_ = values;
    return *values;
  }

  std::span<const std::byte> answer(request::Open /*question*/) {
    if (served_) throw std::logic_error("a client may have one device at a time");
    served_ = std::make_unique<ServedDevice>(open_device(options_.device, turn_), options_.quota);
    const std::span<DeviceFacts> facts = room_for<DeviceFacts>(1);
    facts[0] = {{}, device().precision(), device().shares_edges(), device().packs()};
    const std::string threads = options_.device.kind == DeviceKind::cpu
                                    ? fmt::format(" with {} thread(s)", omp_get_max_threads())
                                    : "";
    fmt::format_to_n(facts[0].description.begin(), facts[0].description.size() - 1,
                     "remote {}, served by {}{}", device().description(), host_name().data(),
                     threads);
    return std::as_bytes(facts);
  }

  std::span<const std::byte> answer(request::Wait /*question*/) {
    device().wait();
    return {};
  }

  template <class Source, class T>
  std::span<const std::byte> answer(const request::Download<Source, T>& question) {
    const std::span<T> values = room_for<T>(question.size);
    device().download(question.source, values);
    return std::as_bytes(values);
  }

  std::span<const std::byte> answer(request::ReadMailbox question) {
    return device().contents(question.mailbox).first(question.bytes);
  }

  Link link_;
  const ServerOptions& options_;
  Count turn_;
  ClientUsage usage_;
  std::unique_ptr<ServedDevice> served_;
  Reply reply_{};
  std::shared_ptr<void> answer_;
  bool has_left_ = false;
};

}  // namespace

std::vector<ClientUsage> serve(Communicator& world, const std::vector<Count>& clients,
                               const ServerOptions& options, Count turn) {
  std::list<Session> sessions;
  for (const Count client : clients) sessions.emplace_back(world, client, options, turn);
  while (!std::ranges::all_of(sessions, &Session::has_left)) {
    world.idle_until("a client's request",
                     [&] { return std::ranges::any_of(sessions, &Session::has_work); });
    for (Session& session : sessions) {
      if (session.has_work()) session.run_batch();
    }
  }
  std::vector<ClientUsage> usage;
  for (const Session& session : sessions) usage.push_back(session.usage());
  return usage;
}

}  // namespace halognn
