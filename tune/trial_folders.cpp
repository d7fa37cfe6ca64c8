#include "tune/trial_folders.h"

#include "base/error.h"
#include "base/fingerprint.h"
#include "train/checkpoint.h"
#include "train/stored_settings.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

void require_same_search(const Journal& earlier, const Journal& now, const TrainOptions& options) {
  const std::string run = options.run;
  constexpr const char* start_again = "or search afresh in another folder";
  if (earlier.dataset_fingerprint != now.dataset_fingerprint)
    throw InputError("the search in {} is of another dataset than {}; give that one, {}", run,
                     options.source.string(), start_again);
  if (earlier.grid != now.grid)
    throw InputError("the search in {} has another --grid; leave the flag out, {}", run,
                     start_again);
  for (const auto& [key, then] : earlier.settings) {
    const auto found = now.settings.find(key);
    if (found == now.settings.end() || found->second == then) continue;
    const auto shown = [](const std::string& text) { return text.empty() ? "not given" : text; };
    throw InputError("the search in {} was made with --{} {}, and this one has {}; repeat it, {}",
                     run, key, shown(then), shown(found->second), start_again);
  }
  for (const std::string& key : now.fixed) {
    if (earlier.fixed.contains(key)) continue;
    throw InputError("the search in {} has been free to choose --{}; leave the flag out, {}", run,
                     key, start_again);
  }
}

std::uint64_t fingerprint_of_file(const fs::path& path) {
  return Fingerprint().add(text_in(path)).value();
}

}  // namespace

TrialFolders::TrialFolders(const TrainOptions& options, Journal journal, const Notify& notify)
    : path_(options.run), journal_(std::move(journal)) {
  const bool has_journal = fs::exists(path_ / journal_name);
  const bool resumes = options.checkpointing.resume && has_journal;
  if (has_journal && !resumes && !options.replace) {
    throw InputError(
        "{} already holds a search; choose another folder, or pass --resume to continue it or "
        "--force to replace it",
        path_.string());
  }
  for (const fs::path& other : {checkpoint_path_in(path_), path_ / trials_name, trials_path()}) {
    if (resumes || options.replace || !fs::exists(other)) continue;
    throw InputError(
        "{} already holds {}, and no search to continue; choose another folder, or pass --force to "
        "replace it",
        path_.string(), other.filename().string());
  }
  const Inputs inputs = inputs_of(options);
  folder_.emplace(path_, options.replace || resumes, false, inputs);
  require_no_input(trials_path(), inputs);
  for (const char* name : {journal_name, trials_name}) remove_partial_outputs(path_ / name);
  if (resumes) {
    resume(options, notify);
  } else {
    if (options.checkpointing.resume)
      notify(fmt::format("{} has no search, so this one starts afresh", path_.string()));
    fs::remove(path_ / journal_name);
    fs::remove_all(trials_path());
  }
  owns_table_ = !folder_->replaces_a_model() || !journal_.adopted.empty();
  write(journal_name, to_json_text(journal_));
}

void TrialFolders::resume(const TrainOptions& options, const Notify& notify) {
  Journal earlier = read_journal(path_ / journal_name);
  require_same_search(earlier, journal_, options);
  earlier.flags = journal_.flags;
  journal_ = std::move(earlier);
  const fs::path model = model_path(path_);
  if (!journal_.adopted.empty() &&
      (!fs::exists(model) || fingerprint_of_file(model) != journal_.model_fingerprint)) {
    if (fs::exists(model) && !options.replace)
      throw InputError(
          "{} has changed since the search chose it; move it elsewhere, or pass --force with "
          "--resume to replace it",
          model.string());
    forget_adopted();
  }
  notify(fmt::format("resuming after {} trial(s)", journal_.trials.size()));
}

void TrialFolders::forget_adopted() {
  for (Trial& trial : journal_.trials) {
    if (trial.saved && trial.saved->name == journal_.adopted) trial.saved.reset();
  }
  journal_.adopted.clear();
}

// Under a time limit, a resumed search may give the same number to another trial.
bool TrialFolders::has_checkpoint(const std::string& name, const TrainOptions& options,
                                  const std::string& shorter) const {
  const fs::path checkpoint = checkpoint_path_in(path_of(name));
  const fs::path earlier =
      checkpoint_path_in(shorter == journal_.adopted ? path_ : path_of(shorter));
  if (!shorter.empty() && fs::exists(earlier) && !fs::exists(checkpoint)) {
    PendingOutput copy(checkpoint, PendingOutput::Kind::file, false, {});
    fs::copy_file(earlier, copy.path());
    copy.commit();
  }
  const auto is_harmless = [&](const SettingChange& change) {
    return change.flag == "--epochs" && !shorter.empty();
  };
  if (fs::exists(checkpoint) &&
      std::ranges::all_of(changes_since(checkpoint_settings(checkpoint), options), is_harmless))
    return true;
  fs::remove_all(path_of(name));
  return false;
}

void TrialFolders::write(const char* name, const std::string& text) const {
  PendingOutput file(path_ / name, PendingOutput::Kind::file, true, {});
  OutputFile(file.path()).write(text);
  file.commit();
}

void TrialFolders::save() {
  write(journal_name, to_json_text(journal_));
  if (owns_table_) write(trials_name, trials_table(journal_.trials, std::nullopt));
  std::set<fs::path> saved;
  for (const Trial& trial : journal_.trials) {
    if (trial.saved) saved.insert(path_of(trial.saved->name));
  }
  std::error_code absent;
  for (const fs::path& run :
       std::vector<fs::path>(fs::directory_iterator(trials_path(), absent), {})) {
    if (!saved.contains(run)) fs::remove_all(run);
  }
}

void TrialFolders::adopt(const std::string& name, Count place) {
  const std::string table = trials_table(journal_.trials, place);
  if (name == journal_.adopted) {
    write(trials_name, table);
  } else {
    // If the job is killed now, the journal must not say that the earlier winner is still here.
    forget_adopted();
    write(journal_name, to_json_text(journal_));
    folder_->adopt(path_of(name), {{trials_name, table}}, true);
    journal_.model_fingerprint = fingerprint_of_file(model_path(path_));
  }
  journal_.adopted = name;
  for (Count at = 0; at < std::ssize(journal_.trials); ++at) {
    if (at != place) journal_.trials[at].saved.reset();
  }
  write(journal_name, to_json_text(journal_));
  fs::remove_all(trials_path());
}

}  // namespace halognn
