// The files of a run. Only the root writes them.
#pragma once

#include <filesystem>
#include <optional>

#include "base/pending_output.h"
#include "model/model_file.h"
#include "train/records.h"

namespace halognn {

// Takes a run's folder, or the model file itself.
std::filesystem::path model_path(const std::filesystem::path& run);

// An earlier run in the folder stays whole until finish(), and files that are not a run's are never
// touched.
class RunFolder {
 public:
  RunFolder(std::filesystem::path path, bool replace, std::string configuration);

  [[nodiscard]] std::filesystem::path parts_folder() const { return path_ / "parts"; }
  [[nodiscard]] bool replaces_a_model() const { return replaces_a_model_; }
  void log(const EpochRecord& record);
  void finish(const Model& model, const RunSummary& summary);

 private:
  OutputFile& metrics();

  std::filesystem::path path_;
  std::string configuration_;
  std::optional<FolderLock> lock_;
  bool replaces_a_model_ = false;
  std::optional<PendingOutput> pending_metrics_;
  std::optional<OutputFile> metrics_;
};

}  // namespace halognn
