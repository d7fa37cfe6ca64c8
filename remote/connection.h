// A client's end of the link to its server. It outlives the devices that use it, one at a time.
#pragma once

#include "remote/protocol.h"

namespace halognn {

class Connection {
 public:
  Connection(Communicator& world, Count server) : link_(world, server, Link::Backlog::bounded) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  // Lets the server go.
  ~Connection();

  // Whether the server has had a signal to stop.
  [[nodiscard]] bool asked_to_stop() const { return asked_to_stop_; }

  // For tests, which hold an epoch to its cost.
  [[nodiscard]] Count round_trips() const { return round_trips_; }
  [[nodiscard]] Count traffic_bytes() const { return link_.bytes_written() + link_.bytes_read(); }

  // These two only queue. `room` takes the answer's bytes, and `keeper` keeps it valid until then.
  void order(request::Order order);
  void ask(const request::Question& question, std::span<std::byte> room,
           std::shared_ptr<void> keeper = {});
  // For destructors. It goes with the next request.
  template <class Kind>
  void defer(Kind request) noexcept {
    deferred_.emplace_back(request);
  }

  // Sends all that is queued and waits for every answer. Returns the last. Throws the server's
  // failure.
  DeviceState collect();

 private:
  struct Awaited {
    std::span<std::byte> room;
    std::shared_ptr<void> keeper;
  };

  void send(const Request& request);
  Reply read_answers();

  Link link_;
  std::vector<Request> deferred_;
  std::vector<Awaited> awaited_;
  Count round_trips_ = 0;
  bool asked_to_stop_ = false;
};

}  // namespace halognn
