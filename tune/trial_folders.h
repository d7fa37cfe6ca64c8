// The files of a search. Each run that may yet win has an ordinary run's folder, within a folder of
// trials, and in the end the search's own folder gets the winner's files. Only the root has one.
#pragma once

#include "train/train.h"
#include "tune/journal.h"

namespace halognn {

class TrialFolders {
 public:
  // `journal` is that of a search that has no trials yet. If the options say so, the folder's own
  // takes its place, provided that it is of the same search.
  TrialFolders(const TrainOptions& options, Journal journal, const Notify& notify);
  TrialFolders(const TrialFolders&) = delete;
  TrialFolders& operator=(const TrialFolders&) = delete;

  [[nodiscard]] const RunFolder& folder() const { return *folder_; }
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const {
    return trials_path() / name;
  }

  // Readies the folder of a run, and says whether it has a checkpoint to go on from. It starts
  // with that of the `shorter` run, if one is named.
  [[nodiscard]] bool has_checkpoint(const std::string& name, const TrainOptions& options,
                                    const std::string& shorter) const;
  // Writes the journal, and removes the runs that no trial has saved.
  void save();
  // Ends the search with this run of this trial.
  void adopt(const std::string& name, Count place);

 private:
  [[nodiscard]] std::filesystem::path trials_path() const { return path_ / trial_runs_name; }
  void resume(const TrainOptions& options, const Notify& notify);
  void forget_adopted();
  void write(const char* name, const std::string& text) const;

  std::filesystem::path path_;
  Journal journal_;
  std::optional<RunFolder> folder_;
  bool owns_table_ = false;  // Otherwise the folder has an earlier run, which stays until the end.
};

}  // namespace halognn
