// Everything that a run needs to go on exactly. Only the root touches the file, and it holds one
// array at a time. docs/formats.md describes it.
#pragma once

#include "comm/mpi/root_work.h"
#include "graph/hdf5_file.h"
#include "train/run_folder.h"
#include "train/starting_model.h"

namespace halognn {

// The settings that a checkpoint was made with, as the texts of their flags.
FlagValues checkpoint_settings(const std::filesystem::path& path);

struct ResumedRun {
  StartingModel start;
  bool beside_earlier_model = false;  // The model in its folder is another run's.
};

// Only the root calls this, before the data is loaded. Refuses a checkpoint of another run by
// naming the difference, and notes the changes that are allowed.
ResumedRun check_checkpoint(const std::filesystem::path& path, const TrainOptions& options,
                            const DatasetSummary& dataset, const Notify& notify);

// A run in progress. Saving and restoring are collective, and only the root has a `folder`.
class Checkpoints {
 public:
  Checkpoints(Communicator& ranks, const RunFolder* folder, const TrainOptions& options,
              const Model& model, Run& run)
      : ranks_(ranks), folder_(folder), options_(options), model_(model), run_(run) {}

  // Writes a checkpoint beside the earlier one, unless the weights, their outputs or Adam's moments
  // are not finite. Returns whether it wrote one.
  bool write(const LoopState& state, bool is_last = false);
  // Puts that checkpoint in the earlier one's place, unless a step since then has overflowed.
  void commit();
  LoopState restore();

  // Whether the folder's checkpoint is this run's.
  [[nodiscard]] bool owns_file() const { return owns_file_; }

 private:
  // What this rank keeps of an exchange that takes several epochs.
  [[nodiscard]] std::vector<StaleSum::Rows> stale_matrices() const;
  // Collective. The root gets each rank's sizes of those matrices. Before version 6 they had all
  // rows.
  std::vector<std::vector<Count>> stale_sizes(bool has_all_rows);
  void write_stale(RootWork& writing, std::optional<Hdf5Writer>& file);
  void restore_stale(RootWork& reading, const std::optional<Hdf5Reader>& file, bool has_all_rows);

  Communicator& ranks_;
  const RunFolder* folder_;
  const TrainOptions& options_;
  const Model& model_;
  Run& run_;
  std::optional<PendingOutput> output_;  // Only the root has one.
  bool is_written_ = false;
  bool owns_file_ = false;
};

}  // namespace halognn
