// Everything that a run needs to go on exactly. Only the root touches the file, and it holds one
// array at a time.
//
// This is version 7. It is an HDF5 file of a dataset's kind, and its header has these keys beside
// those that write_header() adds:
//
//   settings              Each flag's texts, with an empty one for no value. A layer's flag has one
//                         for each layer.
//   model                 A model file's JSON, as a string.
//   start                 A line of the log, with the scores of any weights that the user gave.
//   best_epoch            That of best_weights, where 0 stands for the given weights.
//   parts, partition_fingerprint
//                         The shards that any stale rows belong to.
//   beside_earlier_model  If it is there and true, the model in the folder is another run's.
//
// Its arrays are these:
//
//   weights, first_moments, second_moments, best_weights
//                         float32. The whole model's tensors end to end, so that any ranks can
//                         resume: the learned rows, the other learnt ones layer by layer, those
//                         that are not learnt, such as batch norm's statistics, and the counters.
//                         The moments are Adam's, with zeros for what is not learnt. There are no
//                         best weights until some have a validation score.
//   history               float64, eight for each epoch: the log's loss, seconds, wait_seconds,
//                         halo_bytes, valid, test and valid_loss, with NaN for none, and then 1 if
//                         the epoch was scored only for being the last.
//   trained_keys          int64, as a model's halognn_trained. It is absent if there are none.
//   stale_I_of_rank_R     float32, row-major. The I-th of rank R's StaleSum::matrices(), sum by
//                         sum. A delayed sum has its correction and the slices that were on their
//                         way, with a row for each of the rank's vertices. One over a type of edge
//                         has only the rows that its edges touch, if those are at most half. A sum
//                         of distgnn has two for each bin: what the roots have received, and what
//                         the leaves have.
//
// Earlier versions differ in these ways:
//
//   Before 7   The settings have --residual in place of --skip, and no stem, head or further input.
//   Before 6   A delayed sum has rows for all vertices.
//   Before 3   The history is in the header, as the lines of the log.
//   Before 2   There is no `model`, so the run resumes without fills, edge scaling, weighted sums
//              or hashes of ids.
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
