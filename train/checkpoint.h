// Everything that a run needs to go on exactly. Only the root touches the file, and it holds one
// array at a time. docs/formats.md describes it.
#pragma once

#include "train/train.h"

namespace halognn {

// For the root, before the data is loaded. Refuses a checkpoint of another run by naming the
// difference, and notes the changes that are allowed.
void check_checkpoint(const std::filesystem::path& path, const TrainOptions& options,
                      const DatasetSummary& dataset, const Notify& notify);

// A run in progress. Saving and restoring are collective, and only the root's `path` counts.
class Checkpoints {
 public:
  Checkpoints(Communicator& ranks, std::filesystem::path path, const TrainOptions& options,
              const Architecture& architecture, Trainer& trainer)
      : ranks_(ranks),
        path_(std::move(path)),
        options_(options),
        architecture_(architecture),
        trainer_(trainer) {}

  // The earlier file stays until the new one is whole. It also stays, and the result is false, if
  // the weights or their outputs are not finite.
  bool save(const LoopState& state);
  LoopState restore();

  [[nodiscard]] bool has_saved() const { return has_saved_; }

 private:
  // Calls visit(name, rank, rows) for what each rank keeps of delayed exchange.
  template <class Visit>
  void for_each_stale_matrix(Visit visit);

  Communicator& ranks_;
  std::filesystem::path path_;
  const TrainOptions& options_;
  const Architecture& architecture_;
  Trainer& trainer_;
  bool has_saved_ = false;
};

}  // namespace halognn
