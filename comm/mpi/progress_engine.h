// The one way into MPI. Open MPI moves a message only while it is being called, so a thread polls
// it whenever requests are open and the rank is busy computing.
#pragma once

#include <mpi.h>

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/ids.h"
#include "comm/mpi/activity.h"

namespace halognn {

class ProgressEngine {
 public:
  using Requests = std::vector<MPI_Request>;

  ProgressEngine();
  ProgressEngine(const ProgressEngine&) = delete;
  ProgressEngine& operator=(const ProgressEngine&) = delete;
  ~ProgressEngine();

  // Runs `post`, which starts non-blocking calls, and returns a ticket for all of them.
  Count start(const std::function<void(Requests&)>& post);
  // For a call that leaves no request.
  void call(const std::function<void()>& step);
  // The same, unless another thread keeps MPI busy or the engine is abandoned. Says if it ran.
  bool try_call(const std::function<void()>& step);
  void wait(Count ticket);
  [[nodiscard]] bool is_done(Count ticket);
  [[nodiscard]] Count open_batches();
  // After a failure: stops calling MPI, since the buffers of open requests may soon be gone.
  void abandon();

  [[nodiscard]] Activity& activity() { return activity_; }

 private:
  void poll();
  void poll_until_stopped();

  Activity activity_;
  std::timed_mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Count, Requests> open_;
  Count last_ticket_ = 0;
  bool stopped_ = false;
  std::thread poller_;
};

}  // namespace halognn
