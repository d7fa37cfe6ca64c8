#include "remote/connection.h"

#include "base/error.h"

namespace halognn {

// NOLINTNEXTLINE(bugprone-exception-escape): without its leave the server would wait for ever.
Connection::~Connection() {
  send(request::Leave{});
  read_answers();
}

void Connection::send(const Request& request) {
  for (const Request& earlier : std::exchange(deferred_, {})) encode(link_, earlier);
  encode(link_, request);
  link_.end_record();
}

void Connection::order(request::Order order) { send(std::move(order)); }

void Connection::ask(const request::Question& question, std::span<std::byte> room,
                     std::shared_ptr<void> keeper) {
  send(question);
  awaited_.push_back({room, std::move(keeper)});
}

Reply Connection::read_answers() {
  link_.flush();
  if (!awaited_.empty()) ++round_trips_;
  Reply reply{};
  for (const Awaited& awaited : std::exchange(awaited_, {})) {
    decode(link_, reply);
    asked_to_stop_ |= reply.asks_to_stop;
    if (reply.failure.empty()) link_.read(awaited.room);
  }
  return reply;
}

DeviceState Connection::collect() {
  const Reply reply = read_answers();
  if (reply.failure.empty()) return reply.state;
  if (reply.from_input) throw InputError("{}", reply.failure);
  throw std::runtime_error(reply.failure);
}

}  // namespace halognn
