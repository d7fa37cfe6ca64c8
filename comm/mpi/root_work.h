// Work of the root's that may fail, such as writing a file, between steps that all ranks share.
#pragma once

#include <exception>

#include "comm/mpi/communicator.h"

namespace halognn {

// Unlike on_root(), a step sends no message. The others hear of a failure later, and until then the
// root skips its steps.
class RootWork {
 public:
  explicit RootWork(Communicator& ranks) : ranks_(ranks) {}

  void run(const std::function<void()>& step) try {
    if (ranks_.is_root() && !failure_) step();
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  [[nodiscard]] bool has_failed() const { return failure_ != nullptr; }

  // Collective. Throws on all ranks if a step has failed.
  void finish() {
    ranks_.together([&] {
      if (failure_) std::rethrow_exception(failure_);
    });
  }

 private:
  Communicator& ranks_;
  std::exception_ptr failure_;
};

}  // namespace halognn
