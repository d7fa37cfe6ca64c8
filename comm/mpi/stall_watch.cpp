#include "comm/mpi/stall_watch.h"

#include <pthread.h>

#include "base/machine.h"
#include "base/stopwatch.h"

namespace halognn {
namespace {

constexpr double tick_seconds = 0.05;
constexpr double beats_per_timeout = 16;
// If rank 0 is lost, the ranks speak up in turn. The first ends the others, and so only it prints.
constexpr double seconds_per_turn = 5;

}  // namespace

StallWatch::StallWatch(Count rank, double timeout_seconds, OnStall on_stall)
    : rank_(rank), on_stall_(std::move(on_stall)), timeout_seconds_(timeout_seconds) {
  pthread_getcpuclockid(pthread_self(), &main_clock_);
  watcher_ = std::thread([this] { watch(); });
}

StallWatch::~StallWatch() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  closed_.notify_one();
  watcher_.join();
}

void StallWatch::join(Communicator& world, ProgressEngine& engine, double timeout_seconds,
                      std::vector<std::string> names) {
  MPI_Comm channel = MPI_COMM_NULL;
  engine.call([&] { MPI_Comm_dup(MPI_COMM_WORLD, &channel); });
  const std::lock_guard lock(mutex_);
  channel_ = channel;
  engine_ = &engine;
  rank_ = world.rank();
  timeout_seconds_ = timeout_seconds;
  root_name_ = names.at(0);
  if (world.is_root()) judge_.emplace(std::move(names), timeout_seconds);
}

void StallWatch::leave(Communicator& world) {
  world.idle_barrier();
  // MPI must end with no message on its way.
  world.idle_until("rank 0 to take the last report", [&] {
    const std::lock_guard lock(mutex_);
    sends_beats_ = false;
    bool taken = false;
    engine_->call([&] { taken = is_last_beat_taken(); });
    return taken;
  });
  world.idle_barrier();
  const std::lock_guard lock(mutex_);
  std::exchange(engine_, nullptr)->call([&] { MPI_Comm_free(&channel_); });
}

void StallWatch::watch() {
  std::unique_lock lock(mutex_);
  for (Stopwatch since_tick; !closed_.wait_for(lock, std::chrono::duration<double>(tick_seconds),
                                               [&] { return is_closed_; });) {
    // Time in which this rank was suspended, as a whole job may be, counts against nobody.
    const double seconds = std::min(std::exchange(since_tick, {}).seconds(), 4 * tick_seconds);
    if (timeout_seconds_ == 0) continue;
    if (const auto cause = tick(seconds)) return on_stall_(*cause);
  }
}

std::optional<std::string> StallWatch::tick(double seconds) {
  const double turn = seconds_per_turn * static_cast<double>(rank_);
  seconds_since_beat_ += seconds;
  const bool has_mpi = engine_ != nullptr && engine_->try_call([&] {
    if (judge_) return take_beats();
    if (!is_last_beat_taken() || seconds_since_beat_ < timeout_seconds_ / beats_per_timeout) return;
    seconds_since_beat_ = 0;
    if (!sends_beats_) return;
    sent_ = next_beat();
    // It completes only once it is received, which shows that rank 0 lives.
    MPI_Issend(&sent_, sizeof(sent_), MPI_BYTE, 0, 0, channel_, &sending_);
  });
  seconds_without_mpi_ = has_mpi ? 0 : seconds_without_mpi_ + seconds;
  if (const double patience = timeouts_while_answering * timeout_seconds_;
      seconds_without_mpi_ > patience + turn) {
    return fmt::format(
        "MPI has not started or ended in {:g} s, as when a rank is frozen or cut off; rank {} on "
        "{} waited for it, and cannot tell which",
        patience, rank_, host_name().data());
  }
  if (!has_mpi) return std::nullopt;
  if (judge_) {
    judge_->hear(0, next_beat());
    return judge_->after(seconds);
  }
  if (sending_ == MPI_REQUEST_NULL || seconds_since_beat_ <= timeout_seconds_ + turn)
    return std::nullopt;
  const std::string wait = next_beat().wait.data();
  return silence_of(root_name_, timeout_seconds_) +
         (wait.empty() ? "" : fmt::format("; rank {} waited for {}", rank_, wait));
}

void StallWatch::take_beats() {
  while (true) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, channel_, &found, &status);
    if (found == 0) return;
    Beat beat;
    MPI_Recv(&beat, sizeof(beat), MPI_BYTE, status.MPI_SOURCE, 0, channel_, MPI_STATUS_IGNORE);
    if (judge_) judge_->hear(status.MPI_SOURCE, beat);
  }
}

bool StallWatch::is_last_beat_taken() {
  int taken = 0;
  MPI_Test(&sending_, &taken, MPI_STATUS_IGNORE);
  return taken != 0;
}

// Reading, writing and computing all take the main thread's time. So does polling, which is no
// work.
Beat StallWatch::next_beat() {
  const Activity::State state = engine_->activity().state();
  timespec used{};
  clock_gettime(main_clock_, &used);
  const auto [waits, nanoseconds] =
      std::exchange(work_done_, {state.waits_ended, used.tv_sec * 1'000'000'000 + used.tv_nsec});
  Beat beat{.has_worked = waits != work_done_.first ||
                          (state.awaited == nullptr && nanoseconds != work_done_.second)};
  if (state.awaited != nullptr)
    fmt::format_to_n(beat.wait.begin(), beat.wait.size() - 1, "{} {}", state.awaited, state.stage);
  return beat;
}

}  // namespace halognn
