// Starts and ends MPI for this process.
#pragma once

#include <memory>

#include "comm/communicator.h"

namespace halognn {

// Works without a launcher too, as a job of one rank.
class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  [[nodiscard]] Communicator& world() const { return *world_; }
  // Ends every rank at once, after a failure that the others cannot know of.
  [[noreturn]] static void abort(int exit_code);

  static bool started_by_launcher();

 private:
  std::unique_ptr<Communicator> world_;
};

}  // namespace halognn
