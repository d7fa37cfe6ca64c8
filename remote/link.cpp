#include "remote/link.h"

namespace halognn {
namespace {

// Nothing else sends on the world's communicator once the ranks have split.
constexpr int link_tag = 1;
constexpr std::size_t parcel_bytes = 4 << 20;
constexpr std::size_t most_parcels = 8;

}  // namespace

void Link::write(std::span<const std::byte> bytes) {
  bytes_written_ += std::ssize(bytes);
  while (!bytes.empty()) {
    if (output_.size() == parcel_bytes) {
      flush();
      record_is_cut_ = true;
    }
    const auto piece = bytes.first(std::min(bytes.size(), parcel_bytes - output_.size()));
    output_.insert(output_.end(), piece.begin(), piece.end());
    bytes = bytes.subspan(piece.size());
  }
}

void Link::flush() {
  record_is_cut_ = false;
  while (!in_flight_.empty() &&
         (in_flight_.front().sending.is_done() ||
          (backlog_ == Backlog::bounded && in_flight_.size() >= most_parcels)))
    in_flight_.pop_front();
  if (output_.empty()) return;
  Parcel& parcel = in_flight_.emplace_back(Parcel{std::exchange(output_, {})});
  parcel.sending = world_.send({{peer_, parcel.bytes}}, link_tag);
}

void Link::end_record() {
  if (record_is_cut_) flush();
}

bool Link::has_input() { return is_mid_message() || world_.probe(peer_, link_tag) > 0; }

void Link::read(std::span<std::byte> bytes) {
  bytes_read_ += std::ssize(bytes);
  while (!bytes.empty()) {
    if (!is_mid_message()) {
      world_.idle_until(backlog_ == Backlog::bounded ? "its server's answer" : "a client's request",
                        [&] { return has_input(); });
      input_.resize(world_.probe(peer_, link_tag));
      unread_ = 0;
      world_.receive({{peer_, input_}}, link_tag).wait();
    }
    const std::size_t size = std::min(bytes.size(), input_.size() - unread_);
    std::copy_n(&input_[unread_], size, bytes.begin());
    unread_ += size;
    bytes = bytes.subspan(size);
  }
}

}  // namespace halognn
