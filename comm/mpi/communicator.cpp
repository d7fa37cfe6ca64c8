#include "comm/mpi/communicator.h"

#include <exception>

#include "base/error.h"
#include "base/stopwatch.h"
#include "comm/mpi/progress_engine.h"

namespace halognn {
namespace {

using Requests = ProgressEngine::Requests;

constexpr const char* all_to_arrive = "all ranks to reach the same step";

// Calls post(start, count) for pieces of at most `limit_bytes`.
template <class T, class Post>
void in_pieces(std::span<T> values, Count limit_bytes, Post post) {
  const Count piece = std::max<Count>(1, limit_bytes / Count{sizeof(T)});
  for (Count first = 0; first < std::ssize(values); first += piece) {
    post(values.data() + first, narrow<int>(std::min(piece, std::ssize(values) - first)));
  }
}

}  // namespace

std::vector<Message> messages_by_peer(std::span<std::byte> rows, const std::vector<Count>& offsets,
                                      Count row_bytes) {
  std::vector<Message> messages;
  for (Count peer = 0; peer + 1 < std::ssize(offsets); ++peer) {
    messages.push_back({peer, rows.subspan(offsets[peer] * row_bytes,
                                           (offsets[peer + 1] - offsets[peer]) * row_bytes)});
  }
  return messages;
}

Communicator::Communicator(int mpi_handle, std::shared_ptr<ProgressEngine> engine)
    : handle_(mpi_handle), engine_(std::move(engine)) {
  engine_->call([&] {
    int value = 0;
    MPI_Comm_rank(MPI_Comm_f2c(handle_), &value);
    rank_ = value;
    MPI_Comm_size(MPI_Comm_f2c(handle_), &value);
    size_ = value;
  });
}

Communicator::Communicator(Pretend place) : rank_(place.rank), size_(place.size) {}

Communicator::~Communicator() {
  if (!owns_handle_) return;
  engine_->call([&] {
    MPI_Comm own = MPI_Comm_f2c(handle_);
    MPI_Comm_free(&own);
  });
}

std::unique_ptr<Communicator> Communicator::split(int side) {
  if (!engine_) return std::make_unique<Communicator>();
  idle_barrier();  // While the split blocks, this rank cannot show that it lives.
  int handle = 0;
  engine_->call([&] {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_Comm_f2c(handle_), side, 0, &part);
    handle = MPI_Comm_c2f(part);
  });
  auto part = std::make_unique<Communicator>(handle, engine_);
  part->introduce(name_, spans_hosts_);
  part->owns_handle_ = true;
  return part;
}

Count Communicator::probe(Count peer, int tag) {
  int bytes = 0;
  engine_->call([&] {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(narrow<int>(peer), tag, MPI_Comm_f2c(handle_), &found, &status);
    if (found != 0) MPI_Get_count(&status, MPI_BYTE, &bytes);
  });
  return bytes;
}

Count Communicator::open_transfers() const { return engine_->open_batches(); }

int Communicator::new_tag() {
  // All that MPI promises. Streams may share a tag, since all ranks post their messages in one
  // order.
  constexpr int highest_tag = 32767;
  return last_tag_ = last_tag_ % highest_tag + 1;
}

void Communicator::count_as_waiting(const char* awaited, const std::function<void()>& wait) {
  const Trace::Span span(trace_, Trace::Kind::wait,
                         trace_.is_full() ? "" : fmt::format("wait for {}", awaited));
  const Stopwatch waited;
  wait();
  wait_seconds_ += waited.seconds();
}

template <class Post>
Transfer Communicator::start(const char* awaited, Post post) {
  Transfer transfer;
  if (!engine_) return transfer;
  const Count ticket = engine_->start(post);
  transfer.finisher_ = {this, [this, ticket, awaited](void* /*communicator*/) {
                          // A rank that is failing alone would wait for ever.
                          if (std::uncaught_exceptions() > 0 && !failing_together_)
                            return engine_->abandon();
                          count_as_waiting(awaited, [&] {
                            engine_->activity().wait_for(awaited, [&] { engine_->wait(ticket); });
                          });
                        }};
  transfer.is_done_ = [this, ticket] { return engine_->is_done(ticket); };
  return transfer;
}

void Communicator::set_stage(std::string stage) {
  if (engine_) engine_->activity().set_stage(std::move(stage));
}

void Communicator::idle_until(const char* awaited, const std::function<bool()>& has_come) {
  constexpr double yielding_seconds = 0.0005;
  if (has_come()) return;
  engine_->activity().wait_for(awaited, [&] {
    for (const Stopwatch waited; !has_come();) {
      if (waited.seconds() < yielding_seconds) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::min(waited.seconds() / 50, 0.002)));
      }
    }
  });
}

void Communicator::wait_until(const char* awaited, const std::function<bool()>& has_come) {
  count_as_waiting(awaited, [&] { idle_until(awaited, has_come); });
}

void Communicator::idle_barrier() {
  const Transfer barrier = start(all_to_arrive, [&](Requests& requests) {
    MPI_Ibarrier(MPI_Comm_f2c(handle_), &requests.emplace_back());
  });
  idle_until(all_to_arrive, [&] { return barrier.is_done(); });
}

Transfer Communicator::send(const std::vector<Message>& messages, int tag) {
  return start("a peer to take its rows", [&](Requests& requests) {
    for (const Message& message : messages) {
      in_pieces(message.bytes, message_limit_, [&](std::byte* first, int count) {
        MPI_Isend(first, count, MPI_BYTE, narrow<int>(message.peer), tag, MPI_Comm_f2c(handle_),
                  &requests.emplace_back());
      });
    }
  });
}

Transfer Communicator::receive(const std::vector<Message>& messages, int tag) {
  return start("a peer's rows", [&](Requests& requests) {
    for (const Message& message : messages) {
      in_pieces(message.bytes, message_limit_, [&](std::byte* first, int count) {
        MPI_Irecv(first, count, MPI_BYTE, narrow<int>(message.peer), tag, MPI_Comm_f2c(handle_),
                  &requests.emplace_back());
      });
    }
  });
}

Transfer Communicator::start_sum(std::span<float> values) {
  // Not cut at the message limit: MPI picks its order of additions by length.
  constexpr Count longest_sum_bytes = Count{1} << 30;
  return start("a sum over all ranks", [&](Requests& requests) {
    in_pieces(values, longest_sum_bytes, [&](float* first, int count) {
      MPI_Iallreduce(MPI_IN_PLACE, first, count, MPI_FLOAT, MPI_SUM, MPI_Comm_f2c(handle_),
                     &requests.emplace_back());
    });
  });
}

std::vector<double> Communicator::summed(std::vector<double> values) {
  std::vector<double> sums(values.size());
  for (const std::vector<double>& share : gather(std::move(values)))
    std::ranges::transform(sums, share, sums.begin(), std::plus());
  return broadcast(std::move(sums));
}

Transfer Communicator::start_sum(std::span<Count> values) {
  return start("a sum over all ranks", [&](Requests& requests) {
    in_pieces(values, message_limit_, [&](Count* first, int count) {
      MPI_Iallreduce(MPI_IN_PLACE, first, count, MPI_INT64_T, MPI_SUM, MPI_Comm_f2c(handle_),
                     &requests.emplace_back());
    });
  });
}

Count Communicator::least(Count mine) {
  start(all_to_arrive, [&](Requests& requests) {
    MPI_Iallreduce(MPI_IN_PLACE, &mine, 1, MPI_INT64_T, MPI_MIN, MPI_Comm_f2c(handle_),
                   &requests.emplace_back());
  }).wait();
  return mine;
}

void Communicator::gather_bytes(std::span<const std::byte> mine, std::span<std::byte> all,
                                Count taker) {
  const int count = narrow<int>(mine.size());
  start(all_to_arrive, [&](Requests& requests) {
    MPI_Igather(mine.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, narrow<int>(taker),
                MPI_Comm_f2c(handle_), &requests.emplace_back());
  }).wait();
}

void Communicator::swap_sizes(std::vector<Count>& sizes) {
  const std::vector<Count> own = sizes;
  start(all_to_arrive, [&](Requests& requests) {
    MPI_Ialltoall(own.data(), 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, MPI_Comm_f2c(handle_),
                  &requests.emplace_back());
  }).wait();
}

std::vector<Count> Communicator::swap_offsets(const std::vector<Count>& sent_offsets) {
  std::vector<Count> sizes(size_);
  for (Count peer = 0; peer < size_; ++peer)
    sizes[peer] = sent_offsets[peer + 1] - sent_offsets[peer];
  swap_sizes(sizes);
  std::vector<Count> offsets(size_ + 1);
  std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
  return offsets;
}

void Communicator::swap_messages(const std::vector<Message>& outgoing,
                                 const std::vector<Message>& incoming) {
  Transfer receiving = receive(incoming, collective_tag);
  send(outgoing, collective_tag).wait();
  receiving.wait();
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, Count from) {
  start("a message to all ranks", [&](Requests& requests) {
    in_pieces(bytes, message_limit_, [&](std::byte* first, int count) {
      MPI_Ibcast(first, count, MPI_BYTE, narrow<int>(from), MPI_Comm_f2c(handle_),
                 &requests.emplace_back());
    });
  }).wait();
}

void Communicator::together(const std::function<void()>& step) {
  // The least of these names the lowest rank that failed, and says whether its input was at fault.
  Count failure = 2 * size_;
  std::string message;
  try {
    step();
  } catch (const std::exception& error) {
    failure = 2 * rank_ + (is_input_error(error) ? 1 : 0);
    message = describe(error);
    if (spans_hosts_ || !is_root()) message = fmt::format("{}: {}", name_, message);
  }
  failure = least(failure);
  failing_together_ = failure < 2 * size_;
  if (failing_together_) throw SharedError(broadcast(message, failure / 2), failure % 2 == 1);
}

void Communicator::on_root(const std::function<void()>& step) {
  together([&] {
    if (is_root()) step();
  });
}

}  // namespace halognn
