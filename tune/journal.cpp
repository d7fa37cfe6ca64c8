#include "tune/journal.h"

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/optional_json.h"
#include "base/shallow_json.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

constexpr int journal_version = 1;

template <class Value>
std::optional<Value> unless_null(const nlohmann::json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<Value>());
}

nlohmann::json json_of_run(const Outcome& run) {
  nlohmann::json curve = nlohmann::json::array();
  for (const auto& [epoch, valid, loss] : run.curve.points) curve.push_back({epoch, valid, loss});
  return {{"valid", or_null(run.scores.valid)},
          {"test", or_null(run.scores.test)},
          {"valid_loss", or_null(run.scores.valid_loss)},
          {"epochs", run.epochs},
          {"best_epoch", run.best_epoch},
          {"seconds", run.seconds},
          {"curve", curve}};
}

Outcome run_in(const nlohmann::json& json) {
  Outcome run{{json.at("valid").get<double>(), unless_null<double>(json.at("test")),
               unless_null<double>(json.at("valid_loss"))},
              json.at("epochs"),
              json.at("best_epoch"),
              json.at("seconds")};
  for (const nlohmann::json& point : json.at("curve"))
    run.curve.points.push_back(
        {point.at(0), point.at(1), unless_null<double>(point.at(2)).value_or(HUGE_VAL)});
  return run;
}

nlohmann::json json_of_trial(const Trial& trial) {
  nlohmann::json runs = nlohmann::json::array();
  for (const Outcome& run : trial.runs) runs.push_back(json_of_run(run));
  return {{"choices", trial.choices},
          {"settings", trial.settings},
          {"move", trial.move},
          {"status", name_of(trial.status)},
          {"note", trial.note},
          {"runs", runs},
          {"saved",
           trial.saved ? nlohmann::json::array({trial.saved->run, trial.saved->name}) : nullptr},
          {"takes_more_seeds", trial.takes_more_seeds}};
}

Trial trial_in(const nlohmann::json& json) {
  Trial trial{.choices = json.at("choices"),
              .settings = json.at("settings"),
              .move = json.at("move"),
              .note = json.at("note"),

              .takes_more_seeds = json.at("takes_more_seeds")};
  if (const nlohmann::json& saved = json.at("saved"); !saved.is_null())
    trial.saved = SavedRun{saved.at(0), saved.at(1)};
  field::choice(trial.status, trial_status_names).read(json.at("status"));
  for (const nlohmann::json& run : json.at("runs")) trial.runs.push_back(run_in(run));
  return trial;
}

// A message may quote a path that is not UTF-8.
std::string dumped(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string checksum_of(nlohmann::json json) {
  json.erase("checksum");
  return fmt::format("{:016x}", Fingerprint().add(dumped(json)).value());
}

}  // namespace

std::string to_json_text(const Journal& journal) {
  nlohmann::json trials = nlohmann::json::array();
  for (const Trial& trial : journal.trials) trials.push_back(json_of_trial(trial));
  nlohmann::json json{{"version", journal_version},
                      {"dataset_fingerprint", journal.dataset_fingerprint},
                      {"flags", journal.flags},
                      {"grid", journal.grid},
                      {"settings", journal.settings},
                      {"fixed", journal.fixed},
                      {"trials", trials},
                      {"model_fingerprint", journal.model_fingerprint},
                      {"adopted", journal.adopted}};
  json["checksum"] = checksum_of(json);
  return dumped(json) + '\n';
}

Journal read_journal(const std::filesystem::path& path) {
  const auto damaged = [&] {
    return InputError("{} is damaged; restore it, or search afresh with --force", path.string());
  };
  try {
    const nlohmann::json json = parse_shallow_json(text_in(path));
    if (const Count version = json.at("version"); version > journal_version) {
      throw InputError("{} has format version {} and needs a newer halognn (this one reads {})",
                       path.string(), version, journal_version);
    }
    if (json.at("checksum") != checksum_of(json)) throw damaged();
    Journal journal{json.at("dataset_fingerprint"),
                    json.at("flags"),
                    json.at("grid"),
                    json.at("settings"),
                    json.at("fixed"),
                    {},
                    json.at("adopted"),
                    json.at("model_fingerprint")};
    for (const nlohmann::json& own : json.at("trials")) {
      const Trial& trial = journal.trials.emplace_back(trial_in(own));
      if (trial.saved && (trial.saved->run < 0 || trial.saved->run >= std::ssize(trial.runs) ||
                          contains_any(trial.saved->name, "/.")))
        throw damaged();
    }
    return journal;
  } catch (const nlohmann::json::exception&) {
    throw damaged();
  }
}

}  // namespace halognn
