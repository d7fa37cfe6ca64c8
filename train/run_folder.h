// The files of a run. Only the root writes them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "base/files/folder_lock.h"
#include "base/files/pending_output.h"
#include "model/files/model_file.h"
#include "train/records.h"

namespace halognn {

// Takes a run's folder, or the model file itself.
std::filesystem::path model_path(const std::filesystem::path& run);
std::filesystem::path checkpoint_path_in(const std::filesystem::path& run);
// Whether the folder is that of a run or a search that stopped before it had a model.
bool is_unfinished_run(const std::filesystem::path& run);
// It also takes the model file itself.
Model read_model_of(const std::filesystem::path& run);

inline constexpr const char* summary_name = "summary.json";
inline constexpr const char* config_name = "config.toml";
inline constexpr const char* parts_name = "parts";
inline constexpr std::string_view seed_prefix = "seed-";  // Starts the name of each seed's folder.
// A search adds these, and removes the last when it ends.
inline constexpr const char* trials_name = "trials.csv";
inline constexpr const char* journal_name = "tuning.json";
inline constexpr const char* trial_runs_name = "trial-runs";

// Whether a run in that folder may write this path itself.
bool belongs_to_run(const std::filesystem::path& file, const std::filesystem::path& run);

// The whole of a small file.
std::string text_in(const std::filesystem::path& path);

// An earlier run's model and log stay whole until finish(), and files that are not a run's are
// never touched.
class RunFolder {
 public:
  RunFolder(std::filesystem::path path, bool replace, bool resume, const Inputs& inputs);

  [[nodiscard]] std::filesystem::path parts_folder() const { return path_ / parts_name; }
  [[nodiscard]] std::filesystem::path checkpoint_path() const;
  [[nodiscard]] bool resumes() const { return resumes_; }
  // Whether the folder holds the model of another run than this one.
  [[nodiscard]] bool replaces_a_model() const { return replaces_a_model_; }
  // For a resumed run whose checkpoint says that the model is an earlier run's.
  void disown_model() { replaces_a_model_ = std::filesystem::exists(model_path(path_)); }
  // The first records start the log anew.
  void log(const std::vector<EpochRecord>& records);
  void finish(const Model& model, const RunSummary& summary, const std::string& configuration);
  // Ends with copies of another run's files instead. `texts` replace some, or join them, by name.
  void adopt(const std::filesystem::path& run, const std::map<std::string, std::string>& texts,
             bool with_checkpoint);

 private:
  // Removes what a search has written about the earlier run.
  void forget_search() const;
  OutputFile& metrics();

  std::filesystem::path path_;
  std::optional<FolderLock> lock_;
  bool resumes_ = false;
  bool replaces_a_model_ = false;
  std::optional<PendingOutput> pending_metrics_;
  std::optional<OutputFile> metrics_;
};

}  // namespace halognn
