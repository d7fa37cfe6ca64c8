// A stream of bytes in each direction between two ranks.
#pragma once

#include <deque>

#include "comm/mpi/communicator.h"

namespace halognn {

class Link {
 public:
  // A server must never wait for one client, so it queues whatever it sends.
  enum class Backlog { bounded, unbounded };

  Link(Communicator& world, Count peer, Backlog backlog)
      : world_(world), peer_(peer), backlog_(backlog) {}

  [[nodiscard]] Count bytes_written() const { return bytes_written_; }
  [[nodiscard]] Count bytes_read() const { return bytes_read_; }

  // The bytes may wait here until flush().
  void write(std::span<const std::byte> bytes);
  void flush();
  // Flushes if the peer has only the start of the last record, since it would wait for the rest.
  void end_record();

  // Whether read() would find a byte at once.
  [[nodiscard]] bool has_input();
  // Whether some of the last message is still unread.
  [[nodiscard]] bool is_mid_message() const { return unread_ < input_.size(); }
  void read(std::span<std::byte> bytes);

 private:
  struct Parcel {
    std::vector<std::byte> bytes;
    Transfer sending;
  };

  Communicator& world_;
  Count peer_;
  Backlog backlog_;
  std::vector<std::byte> output_;
  bool record_is_cut_ = false;
  std::deque<Parcel> in_flight_;
  std::vector<std::byte> input_;
  std::size_t unread_ = 0;
  Count bytes_written_ = 0;
  Count bytes_read_ = 0;
};

}  // namespace halognn
