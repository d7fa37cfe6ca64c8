// The file of --trace, which has every rank's steps and waits.
// It is in the Trace Event format, which Perfetto opens. A GPU runs a step after the host has
// queued it, so there it shows the host's side alone.
// The user names it, so it is not one of the run's files, even within the run's folder. Only
// another --trace to the same path replaces it.
#pragma once

#include "base/files/pending_output.h"
#include "train/settings.h"

namespace halognn {

// It does nothing if the root was not given the flag.
class TraceFile {
 public:
  // Collective, as is finish(). Starts the ranks' traces together.
  TraceFile(Communicator& ranks, const TrainOptions& options);

  void finish(const Notify& notify);

 private:
  Communicator& ranks_;
  bool is_wanted_;
  std::optional<PendingOutput> output_;  // Only the root has one.
};

}  // namespace halognn
