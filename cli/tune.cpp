// halognn tune
#include "tune/tune.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/numbers.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/run_report.h"
#include "cli/stop_signals.h"

namespace halognn {
namespace {

std::string trial_name(Count place, Count run) {
  return fmt::format("trial {}{}", place + 1, run > 0 ? fmt::format(", run {}", run + 1) : "");
}

std::string trial_flags(const Trial& trial) {
  Choices shown = trial.choices;
  // That of a search is only an upper bound.
  if (!trial.runs.empty() && shown.contains("epochs"))
    shown["epochs"] = std::to_string(trial.runs[0].epochs);
  return shown.empty() ? "as train would run" : flags_of(shown);
}

std::string ended_run_line(const std::vector<Trial>& trials, Count place, Count run,
                           const Judge& judge) {
  const Trial& trial = trials[place];
  const std::string name = trial_name(place, run);
  const char* status = name_of(trial.status);
  if (run >= std::ssize(trial.runs)) {
    return fmt::format("{}: {}{}", name,
                       run > 0 ? "no result" : fmt::format("{}; {}", status, trial_flags(trial)),
                       trial.note.empty() ? "" : ": " + trial.note);
  }
  const Outcome& own = trial.runs[run];
  const Count best = judge.ranking(trials)[0];
  return fmt::format("{}: valid {}{} after {} (best: trial {}, {}){}", name,
                     judge.metric.text_of(own.scores.valid),
                     trial.status == TrialStatus::finished ? "" : fmt::format(", {}", status),
                     format_seconds(own.seconds), best + 1,
                     judge.metric.text_of(trials[best].valid().mean),
                     run > 0 ? "" : "; " + trial_flags(trial));
}

// A search that resumes needs only its journal and its model, so the summary may be gone.
std::string baseline_beside(const std::filesystem::path& run, const Metric& metric) {
  if (!std::filesystem::exists(run / summary_name)) return {};
  const auto test = nlohmann::json::parse(text_in(run / summary_name))["baseline"]["test"];
  return test.is_number() ? fmt::format(" (baseline {})", metric.text_of(test.get<double>())) : "";
}

std::string search_report(const TuneResult& result, const std::filesystem::path& run) {
  constexpr Count most_listed = 5;
  const Metric& metric = result.judge.metric;
  std::vector<Count> best = result.judge.ranking(result.trials);
  best.resize(std::min(std::ssize(best), most_listed));
  constexpr const char* row = "{:>5} {:>10} {:>6}  {}\n";
  std::string text = fmt::format(row, "trial", "valid", "seeds", "settings");
  for (const Count place : best) {
    const Trial& trial = result.trials[place];
    text += fmt::format(row, place + 1, metric.text_of(trial.valid().mean), trial.runs.size(),
                        trial_flags(trial));
  }
  const Trial& winner = result.trials[result.winner];
  text += fmt::format("chose trial {} of {}; {}", result.winner + 1, result.trials.size(),
                      spread_line(winner.scores(), metric));
  const Scores saved =
      winner.saved ? winner.runs[winner.saved->run].scores : result.final_run.value_or(Scores{});
  if (saved.test) {
    text += fmt::format("the saved model has test {} {}{}\n", metric.name,
                        metric.text_of(saved.test), baseline_beside(run, metric));
  }
  if (parse_number(winner.settings.at("label-input")) > 0)
    text +=
        "it reads the known labels, so 'predict' needs them too; a search with --label-input 0 "
        "finds one that does not\n";
  if (winner.status == TrialStatus::out_of_time)
    text += "its training was cut short, and --resume goes on with it\n";
  if (result.untried > 0)
    text += fmt::format("{} of the grid's combinations are left; --resume goes on with them\n",
                        result.untried);
  return text + fmt::format("saved {}, with its settings in {} and all trials in {}\n",
                            model_path(run).string(), config_name, trials_name);
}

void run_tune_command(TuneOptions& options, const Settings& common, Console& console,
                      Communicator& ranks) {
  const Stopwatch clock;
  Stopwatch since_shown;
  const auto show_epoch = [&](Count place, Count run, const Outcome& so_far, const Metric& metric) {
    if (since_shown.seconds() < (console.has_status() ? redraw_seconds : longest_silence_seconds))
      return;
    since_shown = {};
    std::string line = fmt::format("{}  epoch {}", trial_name(place, run), so_far.epochs);
    if (so_far.scores.valid) line += "  valid " + metric.text_of(so_far.scores.valid);
    if (const auto limit = options.train.checkpointing.time_limit)
      line += fmt::format("  {} left", format_seconds(std::max(*limit - clock.seconds(), 0.0)));
    console.has_status() ? console.status(line) : console.note(line);
  };
  const auto show_run = [&](const std::vector<Trial>& trials, Count place, Count run,
                            const Judge& judge) {
    since_shown = {};
    console.note(ended_run_line(trials, place, run, judge));
  };
  const auto report = [&](Count place, Count run, const EpochRecord& record) {
    report_epoch(console, {{"trial", place + 1}, {"run", run + 1}}, record);
  };
  const TuneResult result =
      tune(ranks, options, common, console.notifier(), {show_epoch, show_run, report});
  if (result.is_stopped) {
    throw Stopped(fmt::format(
        "stopped after {} trial(s), with the search saved in {}; --resume goes on from there",
        result.trials.size(), options.train.run.string()));
  }
  if (ranks.is_root()) console.result(search_report(result, options.train.run));
}

}  // namespace

Command tune_command(CLI::App& app, const Settings& common) {
  const auto options = std::make_shared<TuneOptions>();
  CLI::App& parser =
      *app.add_subcommand("tune",
                          "Search for the best model\n"
                          "Any setting of `train` that you give is fixed for all trials.");
  const auto take_axes = [options](const std::vector<std::string>& words) {
    // The flag takes every word that follows it, and so the data too if that comes last.
    for (const std::string& word : words) {
      if (std::error_code unreadable; contains(word, "=") ||
                                      !std::filesystem::exists(word, unreadable) ||
                                      !options->given.flags.insert({"data", {word}}).second)
        options->grid.push_back(word);
    }
  };
  parser
      .add_option_function<std::vector<std::string>>(
          "--grid", take_axes,
          "Try just these combinations, as in hidden=64,256 lr=0.01,0.003\n"
          "There may be 10,000. The other settings have the defaults of `train`. No trial is "
          "dropped early, so their scores can be compared.")
      ->type_name("KEY=VALUES")
      ->take_all();
  add_run_flags(parser, options->given, options->train, joined({options->settings(), common}));
  finish_help(parser, "halognn tune data.h5 -o run --time-limit 5m",
              {"output", "time-limit", "trials", "grid", "metric", "resume"});
  return {.parser = &parser,
          .run_on_ranks =
              [options, common](Console& console, Communicator& ranks) {
                run_tune_command(*options, common, console, ranks);
              },
          .device = &options->train.compute.device,
          .checkpointing = &options->train.checkpointing};
}

}  // namespace halognn
