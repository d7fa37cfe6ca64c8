// Starts and ends MPI for this process, and watches the job for stalls meanwhile.
#pragma once

#include <memory>

#include "comm/mpi/communicator.h"
#include "comm/mpi/launch.h"

namespace halognn {

class StallWatch;

inline constexpr double default_stall_seconds = 120;

struct SessionOptions {
  // 0 means never, as a debugger needs. The first rank that has one decides for all.
  std::optional<double> stall_seconds;
  bool is_server = false;
  // Runs on another thread, in one rank, and must end the job.
  std::function<void(const std::string& cause)> on_stall;
};

class MpiSession {
 public:
  // If the launcher's processes cannot form one job, each throws an InputError on its own.
  MpiSession(const Launch& launch, const SessionOptions& options);
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  [[nodiscard]] Communicator& world() const { return *world_; }
  // Ends every rank at once, after a failure that the others cannot know of.
  [[noreturn]] static void abort(int exit_code);

 private:
  std::unique_ptr<StallWatch> watch_;
  std::unique_ptr<Communicator> world_;
};

}  // namespace halognn
