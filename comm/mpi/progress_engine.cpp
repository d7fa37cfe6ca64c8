#include "comm/mpi/progress_engine.h"

#include <chrono>

#include "base/stopwatch.h"

namespace halognn {
namespace {

// The poller shares a core with compute, so it sleeps. Socket buffers bridge this long a gap.
constexpr std::chrono::microseconds poll_interval{500};
// A wait spins for this long, and then leaves the core to ranks that have work.
constexpr double spin_seconds = 0.002;
constexpr std::chrono::microseconds wait_interval{50};

}  // namespace

ProgressEngine::ProgressEngine() : poller_([this] { poll_until_stopped(); }) {}

ProgressEngine::~ProgressEngine() {
  abandon();
  poller_.join();
}

Count ProgressEngine::start(const std::function<void(Requests&)>& post) {
  const std::lock_guard lock(mutex_);
  Requests requests;
  post(requests);
  ++last_ticket_;
  if (!requests.empty()) {
    open_.emplace(last_ticket_, std::move(requests));
    changed_.notify_one();
  }
  return last_ticket_;
}

void ProgressEngine::wait(Count ticket) {
  for (const Stopwatch waited; !is_done(ticket);) {
    if (waited.seconds() < spin_seconds) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(wait_interval);
    }
  }
}

void ProgressEngine::call(const std::function<void()>& step) {
  const std::lock_guard lock(mutex_);
  step();
}

bool ProgressEngine::try_call(const std::function<void()>& step) {
  const std::unique_lock lock(mutex_, std::chrono::milliseconds(100));
  if (!lock || stopped_) return false;
  step();
  return true;
}

bool ProgressEngine::is_done(Count ticket) {
  const std::lock_guard lock(mutex_);
  poll();
  return !open_.contains(ticket);
}

Count ProgressEngine::open_batches() {
  const std::lock_guard lock(mutex_);
  return std::ssize(open_);
}

void ProgressEngine::abandon() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_one();
}

void ProgressEngine::poll() {
  for (auto batch = open_.begin(); batch != open_.end();) {
    int done = 0;
    MPI_Testall(narrow<int>(batch->second.size()), batch->second.data(), &done,
                MPI_STATUSES_IGNORE);
    batch = done != 0 ? open_.erase(batch) : std::next(batch);
  }
}

void ProgressEngine::poll_until_stopped() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return stopped_ || !open_.empty(); });
    if (changed_.wait_for(lock, poll_interval, [&] { return stopped_; })) return;
    poll();
  }
}

}  // namespace halognn
