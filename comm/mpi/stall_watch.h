// A thread in each rank that reports to rank 0 however busy the rank is, so that slowness differs
// from silence. Rank 0 judges the reports, and the others notice if it stops taking them.
//
// A rank that computes, or whose reads and writes make progress, is never a stall. A GPU that hangs
// while its rank polls it is not noticed, since that rank seems to be at work.
#pragma once

#include <mpi.h>

#include <condition_variable>
#include <ctime>
#include <functional>
#include <mutex>
#include <thread>

#include "comm/mpi/communicator.h"
#include "comm/mpi/progress_engine.h"
#include "comm/mpi/stall_judge.h"

namespace halognn {

class StallWatch {
 public:
  using OnStall = std::function<void(const std::string& cause)>;

  // Make it on the main thread, before MPI starts. Until join() and after leave() it can ask no
  // other rank, and only limits the time that MPI takes to start and to end.
  StallWatch(Count rank, double timeout_seconds, OnStall on_stall);
  StallWatch(const StallWatch&) = delete;
  StallWatch& operator=(const StallWatch&) = delete;
  ~StallWatch();

  // These two are collective. Every rank gives the same timeout, where 0 means never.
  void join(Communicator& world, ProgressEngine& engine, double timeout_seconds,
            std::vector<std::string> names);
  void leave(Communicator& world);

 private:
  void watch();
  std::optional<std::string> tick(double seconds);
  // These two call MPI, and so run within the engine.
  void take_beats();
  bool is_last_beat_taken();
  Beat next_beat();

  Count rank_;
  OnStall on_stall_;
  clockid_t main_clock_{};

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable closed_;
  bool is_closed_ = false;
  double timeout_seconds_;
  ProgressEngine* engine_ = nullptr;
  MPI_Comm channel_ = MPI_COMM_NULL;
  std::optional<StallJudge> judge_;  // On rank 0.
  std::string root_name_;
  bool sends_beats_ = true;
  Beat sent_;
  MPI_Request sending_ = MPI_REQUEST_NULL;
  double seconds_since_beat_ = 0;
  double seconds_without_mpi_ = 0;
  std::pair<Count, Count> work_done_;  // The waits that ended, and the main thread's nanoseconds.
  std::thread watcher_;
};

}  // namespace halognn
