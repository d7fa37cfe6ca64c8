// The ranks of a job and the messages between them. Every call is made from one thread.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "base/trace.h"

namespace halognn {

class ProgressEngine;

struct Message {
  Count peer;
  std::span<std::byte> bytes;
};

// Gives peer p rows [offsets[p], offsets[p + 1]) of `rows`.
std::vector<Message> messages_by_peer(std::span<std::byte> rows, const std::vector<Count>& offsets,
                                      Count row_bytes);

// Messages on their way. Their buffers must outlive this, which waits for them when it goes.
class Transfer {
 public:
  Transfer() = default;
  void wait() { finisher_.reset(); }
  [[nodiscard]] bool is_done() const { return !finisher_ || is_done_(); }

 private:
  friend class Communicator;
  std::unique_ptr<void, std::function<void(void*)>> finisher_;
  std::function<bool()> is_done_;
};

class Communicator {
 public:
  // Takes the result of MPI_Comm_c2f, which keeps mpi.h out of this header.
  Communicator(int mpi_handle, std::shared_ptr<ProgressEngine> engine);
  // A job of one rank, which needs no MPI.
  Communicator() = default;
  // One rank of a job that is not running, for a dry run. Nothing is sent, and the peers seem to
  // say what this rank says.
  struct Pretend {
    Count rank;
    Count size;
  };
  explicit Communicator(Pretend place);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] Count rank() const { return rank_; }
  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] bool is_pretending() const { return !engine_ && size_ > 1; }
  // All the time spent waiting for other ranks.
  [[nodiscard]] double wait_seconds() const { return wait_seconds_; }

  // Once it is started, it hears of every wait.
  [[nodiscard]] Trace& trace() { return trace_; }

  // Who this is in messages, as in "rank 2 on node7". An error of the root's has the name only if
  // the job spans hosts.
  void introduce(std::string name, bool spans_hosts) {
    name_ = std::move(name);
    spans_hosts_ = spans_hosts;
  }
  [[nodiscard]] const std::string& name() const { return name_; }
  // For the message about a stall, as in "in epoch 7".
  void set_stage(std::string stage);
  // For a long wait for another rank, during which the core is free for others. It is late by at
  // most a fiftieth of the wait, or two milliseconds.
  void idle_until(const char* awaited, const std::function<bool()>& has_come);

  // The same for a wait within an epoch, which counts as waiting.
  void wait_until(const char* awaited, const std::function<bool()>& has_come);

  // For tests: the transfers that have started and not yet ended.
  [[nodiscard]] Count open_transfers() const;

  // MPI counts are ints, so longer messages go in pieces. Tests lower the limit, on every rank.
  void limit_message_bytes(Count bytes) { message_limit_ = bytes; }

  // A tag of its own for a stream of messages. Ranks agree if they ask in the same order.
  int new_tag();

  // Messages with one peer and tag arrive in order. Empty ones are skipped on both sides.
  [[nodiscard]] Transfer send(const std::vector<Message>& messages, int tag);
  [[nodiscard]] Transfer receive(const std::vector<Message>& messages, int tag);

  // The size of the next message that no receive has claimed, or 0 if none has come.
  [[nodiscard]] Count probe(Count peer, int tag);

  // For a list whose length the taker knows. Both wait until it has passed.
  template <class T>
  void give(Count taker, std::vector<T> values) {
    send({{taker, std::as_writable_bytes(std::span(values))}}, collective_tag).wait();
  }
  template <class T>
  std::vector<T> take(Count giver, Count size) {
    std::vector<T> values(size);
    receive({{giver, std::as_writable_bytes(std::span(values))}}, collective_tag).wait();
    return values;
  }

  // The rest are collective: every rank calls them, in the same order.

  // The ranks that give the same `side`, in their order. It must go before this one does.
  [[nodiscard]] std::unique_ptr<Communicator> split(int side);
  void idle_barrier();

  [[nodiscard]] Transfer start_sum(std::span<float> values);
  [[nodiscard]] Transfer start_sum(std::span<Count> values);
  void sum(std::span<Count> values) { start_sum(values).wait(); }
  // The root adds them up in rank order, so that every rank has the same bits.
  std::vector<double> summed(std::vector<double> values);

  // The least of the ranks' values. Unlike a gathering, it takes no rank more than log P messages.
  Count least(Count mine);
  bool any(bool mine) { return least(mine ? 0 : 1) == 0; }
  // The root's choice, for a step that all must take or skip together.
  bool root_decides(bool choice) { return any(is_root() && choice); }

  template <class T>
  std::vector<T> all_gather(const T& mine) {
    std::vector<T> all = gather_one(mine);
    all.resize(size_, mine);
    broadcast_bytes(std::as_writable_bytes(std::span(all)), 0);
    return all;
  }

  // One rank gets every rank's value, and the others nothing.
  template <class T>
  std::vector<T> gather_one(const T& mine, Count taker = 0) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(rank_ == taker ? size_ : 0, mine);
    gather_bytes(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(all)), taker);
    return all;
  }

  // The same for lists of any length.
  template <class T>
  std::vector<std::vector<T>> gather(std::vector<T> mine, Count taker = 0) {
    const std::vector<Count> sizes = gather_one<Count>(std::ssize(mine), taker);
    std::vector<std::vector<T>> all(sizes.size());
    for (Count peer = 0; peer < std::ssize(all); ++peer)
      all[peer] = peer == rank_ ? std::exchange(mine, {}) : take<T>(peer, sizes[peer]);
    if (rank_ != taker) give(taker, std::move(mine));
    return all;
  }

  // Every rank gets all ranks' lists as one, in rank order.
  template <class T>
  std::vector<T> joined(std::vector<T> mine) {
    if (size_ == 1) return mine;
    std::vector<T> all;
    for (const std::vector<T>& share : gather(std::move(mine)))
      all.insert(all.end(), share.begin(), share.end());
    return broadcast(std::move(all));
  }

  // Peer p gets lists[p], and the result's list p came from it. Lists that grew apart travel as
  // they are, where the next form would need them copied into one array.
  template <class T>
  std::vector<std::vector<T>> all_to_all(std::vector<std::vector<T>> lists) {
    std::vector<Count> sizes(size_);
    std::ranges::transform(lists, sizes.begin(), [](const auto& list) { return std::ssize(list); });
    swap_sizes(sizes);
    std::vector<std::vector<T>> received(size_);
    received[rank_] = std::exchange(lists[rank_], {});
    std::vector<Message> incoming;
    std::vector<Message> outgoing;
    for (Count peer = 0; peer < size_; ++peer) {
      if (peer == rank_) continue;
      received[peer].resize(sizes[peer]);
      incoming.push_back({peer, std::as_writable_bytes(std::span(received[peer]))});
      outgoing.push_back({peer, std::as_writable_bytes(std::span(lists[peer]))});
    }
    swap_messages(outgoing, incoming);
    return received;
  }

  // Peer p gets values [offsets[p], offsets[p + 1]). Returns what all sent here, in rank order.
  template <class T>
  std::vector<T> all_to_all(std::vector<T> values, const std::vector<Count>& offsets) {
    return swap_rows(std::move(values), offsets, swap_offsets(offsets));
  }

  // The two halves of that. The first gives the offsets of what will come from each peer, and a
  // rank that knows them needs only the second.
  std::vector<Count> swap_offsets(const std::vector<Count>& sent_offsets);
  template <class T>
  std::vector<T> swap_rows(std::vector<T> sent, const std::vector<Count>& sent_offsets,
                           const std::vector<Count>& received_offsets) {
    std::vector<T> received(received_offsets.back());
    for (std::size_t at = 0; !engine_ && !sent.empty() && at < received.size(); ++at)
      received[at] = sent[at % sent.size()];
    const auto split = [](std::vector<T>& values, const std::vector<Count>& offsets) {
      return messages_by_peer(std::as_writable_bytes(std::span(values)), offsets, sizeof(T));
    };
    swap_messages(split(sent, sent_offsets), split(received, received_offsets));
    return received;
  }

  // For a string or a vector.
  template <class Contiguous>
  Contiguous broadcast(Contiguous values, Count from = 0) {
    std::size_t size = values.size();
    broadcast_bytes(std::as_writable_bytes(std::span(&size, 1)), from);
    values.resize(size);
    broadcast_bytes(std::as_writable_bytes(std::span(values)), from);
    return values;
  }

  // Runs `step`, which must not communicate. If it throws on any rank, every rank throws a
  // SharedError with the message of the lowest.
  void together(const std::function<void()>& step);
  void on_root(const std::function<void()>& step);

 private:
  static constexpr int collective_tag = 0;

  // `post` starts non-blocking calls, and adds their requests to its argument.
  template <class Post>
  Transfer start(const char* awaited, Post post);
  void count_as_waiting(const char* awaited, const std::function<void()>& wait);
  // Trades what this rank has for each peer for what each has for it.
  void swap_sizes(std::vector<Count>& sizes);
  void swap_messages(const std::vector<Message>& outgoing, const std::vector<Message>& incoming);
  void broadcast_bytes(std::span<std::byte> bytes, Count from);
  void gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all, Count taker);

  int handle_ = 0;
  Count rank_ = 0;
  Count size_ = 1;
  Count message_limit_ = Count{1} << 30;
  double wait_seconds_ = 0;
  int last_tag_ = collective_tag;
  bool failing_together_ = false;
  bool owns_handle_ = false;
  Trace trace_;
  std::string name_;
  bool spans_hosts_ = false;
  std::shared_ptr<ProgressEngine> engine_;  // Null without MPI.
};

}  // namespace halognn
