#include "train/run_folder.h"

#include "base/error.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr const char* metrics_name = "metrics.jsonl";
constexpr const char* summary_name = "summary.json";
constexpr const char* config_name = "config.toml";
constexpr const char* model_name = "model.safetensors";

}  // namespace

fs::path model_path(const fs::path& run) { return fs::is_directory(run) ? run / model_name : run; }

RunFolder::RunFolder(fs::path path, bool replace, std::string configuration)
    : path_(std::move(path)), configuration_(std::move(configuration)) {
  if (path_.empty() || (fs::exists(path_) && !fs::is_directory(path_))) {
    throw InputError("{:?} is not a folder; choose another name for the run", path_.string());
  }
  const ScratchFolder can_write(path_);
  lock_.emplace(path_);
  for (const char* name : {model_name, metrics_name, summary_name, config_name}) {
    if (!replace && fs::exists(path_ / name)) {
      throw InputError(
          "{} already holds a run ({}); choose another folder, or pass --force to replace it",
          path_.string(), name);
    }
  }
  replaces_a_model_ = fs::exists(path_ / model_name);
}

OutputFile& RunFolder::metrics() {
  if (!metrics_) {
    if (replaces_a_model_)
      pending_metrics_.emplace(path_ / metrics_name, PendingOutput::Kind::file, true);
    metrics_.emplace(pending_metrics_ ? pending_metrics_->path() : path_ / metrics_name);
  }
  return *metrics_;
}

void RunFolder::log(const EpochRecord& record) { metrics().write(to_json_line(record)); }

void RunFolder::finish(const Model& model, const RunSummary& summary) {
  metrics();  // Even a run of no epochs replaces the earlier log.
  replace_file(path_ / model_name, encode_model(model));
  metrics_.reset();
  if (pending_metrics_) pending_metrics_->commit();
  pending_metrics_.reset();
  replace_file(path_ / config_name, configuration_);
  replace_file(path_ / summary_name, to_json_text(summary));
}

}  // namespace halognn
