#include "train/run_folder.h"

#include <list>

#include "base/error.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr const char* metrics_name = "metrics.jsonl";
constexpr const char* checkpoint_name = "checkpoint.h5";
constexpr const char* model_name = "model.safetensors";
constexpr std::array run_file_names{checkpoint_name, model_name,  metrics_name,
                                    summary_name,    config_name, journal_name};

}  // namespace

fs::path model_path(const fs::path& run) { return fs::is_directory(run) ? run / model_name : run; }

fs::path checkpoint_path_in(const fs::path& run) { return run / checkpoint_name; }

bool is_unfinished_run(const fs::path& run) {
  return fs::is_directory(run) && !fs::exists(model_path(run)) &&
         (fs::exists(checkpoint_path_in(run)) || fs::exists(run / journal_name));
}

Model read_model_of(const fs::path& run) {
  if (is_unfinished_run(run)) {
    throw InputError(
        "{} has no model yet, since its job stopped or is still running; finish it by repeating "
        "its "
        "command with --resume",
        run.string());
  }
  return read_model(model_path(run));
}

bool belongs_to_run(const fs::path& file, const fs::path& run) {
  const auto resolved = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path) / "");
  };
  const fs::path inner = resolved(file).lexically_relative(resolved(run));
  const std::string first = inner.empty() ? ".." : *inner.begin();
  const bool holds_the_run = *resolved(run).lexically_relative(resolved(file)).begin() != "..";
  return holds_the_run || first == parts_name || first.starts_with(seed_prefix) ||
         std::ranges::count(run_file_names, first) > 0;
}

std::string text_in(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  return {std::istreambuf_iterator(file), {}};
}

RunFolder::RunFolder(fs::path path, bool replace, bool resume, const Inputs& inputs)
    : path_(std::move(path)) {
  if (path_.empty() || (fs::exists(path_) && !fs::is_directory(path_))) {
    throw InputError("{:?} is not a folder; choose another name for the run", path_.string());
  }
  const ScratchFolder can_write(path_);
  lock_.emplace(path_);
  resumes_ = resume && fs::exists(checkpoint_path());
  for (const char* name : run_file_names) {
    if (!resumes_) require_no_input(path_ / name, inputs);
    // A job that was killed before its first checkpoint leaves only its log.
    if (replace || resumes_ || (resume && name == metrics_name) || !fs::exists(path_ / name))
      continue;
    throw InputError(
        "{} already holds a run ({}){}; choose another folder, or pass {}--force to replace it",
        path_.string(), name, resume ? " but no checkpoint" : "",
        name == checkpoint_name ? "--resume to continue it or " : "");
  }
  replaces_a_model_ = !resumes_ && fs::exists(path_ / model_name);
  for (const char* name : run_file_names) remove_partial_outputs(path_ / name);
}

fs::path RunFolder::checkpoint_path() const { return checkpoint_path_in(path_); }

OutputFile& RunFolder::metrics() {
  if (!metrics_) {
    if (replaces_a_model_ || fs::is_regular_file(path_ / metrics_name))
      pending_metrics_.emplace(path_ / metrics_name, PendingOutput::Kind::file, true, Inputs{});
    metrics_.emplace(pending_metrics_ ? pending_metrics_->path() : path_ / metrics_name);
  }
  return *metrics_;
}

void RunFolder::log(const std::vector<EpochRecord>& records) {
  for (const EpochRecord& record : records) metrics().write(to_json_line(record));
  if (!pending_metrics_ || replaces_a_model_) return;
  pending_metrics_->commit();
  pending_metrics_.reset();
}

void RunFolder::finish(const Model& model, const RunSummary& summary,
                       const std::string& configuration) {
  metrics();  // Even a run of no epochs replaces the earlier log.
  metrics_.reset();
  PendingOutput model_file(path_ / model_name, PendingOutput::Kind::file, true, {});
  PendingOutput config_file(path_ / config_name, PendingOutput::Kind::file, true, {});
  PendingOutput summary_file(path_ / summary_name, PendingOutput::Kind::file, true, {});
  OutputFile(model_file.path()).write(encode_model(model));
  OutputFile(config_file.path()).write(configuration);
  OutputFile(summary_file.path()).write(to_json_text(summary));
  std::vector companions{&config_file, &summary_file};
  if (pending_metrics_) companions.insert(companions.begin(), &*pending_metrics_);
  if (!resumes_ || replaces_a_model_) forget_search();
  model_file.commit(companions);
  pending_metrics_.reset();
}

void RunFolder::adopt(const fs::path& run, const std::map<std::string, std::string>& texts,
                      bool with_checkpoint) {
  std::list<PendingOutput> files;
  std::vector<PendingOutput*> all;
  const auto add = [&](const std::string& name) -> const fs::path& {
    all.push_back(&files.emplace_back(path_ / name, PendingOutput::Kind::file, true, Inputs{}));
    return all.back()->path();
  };
  with_checkpoint = with_checkpoint && fs::exists(run / checkpoint_name);
  for (const char* name : {model_name, metrics_name, summary_name, config_name, checkpoint_name}) {
    if (!texts.contains(name) && (with_checkpoint || name != checkpoint_name))
      fs::copy_file(run / name, add(name));
  }
  for (const auto& [name, text] : texts) OutputFile(add(name)).write(text);
  // Resuming from an earlier run's checkpoint would replace this model.
  if (!with_checkpoint) fs::remove(checkpoint_path());
  if (!texts.contains(trials_name)) forget_search();
  all[0]->commit({all.begin() + 1, all.end()});
  replaces_a_model_ = false;
}

void RunFolder::forget_search() const {
  if (!fs::remove(path_ / journal_name)) return;
  fs::remove(path_ / trials_name);
  fs::remove_all(path_ / trial_runs_name);
}

}  // namespace halognn
