// halognn train
#include "train/train.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/dry_run_report.h"
#include "cli/progress.h"
#include "cli/run_report.h"
#include "cli/score_report.h"
#include "cli/stop_signals.h"
#include "train/seeds.h"
#include "train/trace_file.h"

namespace halognn {
namespace {

struct TrainArguments {
  Configuration given;
  TrainOptions options;
  bool dry_run = false;
  bool plan = false;
  bool json = false;
  Settings settings;  // Those of all the above.
};

Settings inspection_settings(TrainArguments& arguments) {
  const Condition dry{"dry-run", "true"};
  return {
      {"dry-run", field::on_off(arguments.dry_run),
       "Only print each rank's memory and traffic\n"
       "It needs no `mpirun`, output folder or GPU. It takes only the memory of one shard's edges "
       "and a few copies of the weights.",
       Scope::command},
      {"plan", field::on_off(arguments.plan),
       "With --dry-run, print the first rank's steps too\n"
       "Each step names the buffers that it reads and writes. Values take turns in the slots `s1`, "
       "`s2` and so on, and `k1` is a constant. The ranks take a step with a star together.",
       Scope::command, dry},
      {"json", field::on_off(arguments.json),
       "Print a dry run as JSON\n"
       "It has `expected_bytes`, `worst_case_bytes`, `gpu_bytes` and `halo_bytes_per_epoch`, for "
       "the job and under `per_rank`.",
       Scope::command, dry},
      {"trace", field::path(arguments.options.trace),
       "Write every rank's steps and waits to this file, in the Trace Event format\n"
       "It is written when the run ends, stops or diverges, and keeps the first 4 million events. "
       "For a GPU it shows only the host's side.",
       Scope::command, Condition{"dry-run", "true", "", "", true}}};
}

void run_training(const TrainOptions& options, Console& console, Communicator& ranks) {
  Progress progress(console, options.schedule.epochs);
  const TrainResult result = train(
      ranks, options, console.notifier(), [&](const EpochRecord& record, const Metric& metric) {
        report_epoch(console, {{"seed", options.regularisation.seed}}, record);
        progress.show(record, metric);
      });
  if (!result.summary) {
    throw Stopped(fmt::format(
        "stopped after epoch {} of {}, with a checkpoint in {}; --resume goes on from there",
        result.epochs, options.schedule.epochs, options.run.string()));
  }
  const RunSummary& summary = *result.summary;
  console.result(to_text(summary) + fmt::format("saved {}\n", model_path(options.run).string()));
  if (const std::string warning = warning_on(summary); !warning.empty()) console.note(warning);
}

void run_seeds(const TrainOptions& options, Console& console, Communicator& ranks) {
  std::optional<Progress> progress(std::in_place, console, options.schedule.epochs);
  std::uint64_t seed = options.regularisation.seed;
  const SeedsResult result = train_seeds(
      ranks, options, console.notifier(),
      [&](const EpochRecord& record, const Metric& metric) {
        report_epoch(console, {{"seed", seed}}, record);
        progress->show(record, metric);
      },
      [&](const RunSummary& summary) {
        console.result(fmt::format("seed {}, {}", summary.seed, saved_epoch_line(summary)));
        seed = summary.seed + 1;
        progress.emplace(console, options.schedule.epochs);
      });
  if (result.stopped_epoch) {
    throw Stopped(fmt::format(
        "stopped after epoch {} of seed {}, with a checkpoint in {}; --resume goes on from there",
        *result.stopped_epoch, options.regularisation.seed + result.scores.size(),
        options.run.string()));
  }
  console.result(fmt::format("{}saved {}, from seed {}\n",
                             spread_line(result.scores, result.metric),
                             model_path(options.run).string(), result.best_seed));
}

void run_train_command(TrainArguments& arguments, Console& console, Communicator& ranks) {
  TrainOptions& options = arguments.options;
  arguments.given.task = peek_task(ranks, options);
  const FlagValues inherited = inherited_settings(ranks, options);
  ranks.together([&] { arguments.given.complete(options, arguments.settings, inherited); });
  if (!arguments.dry_run) {
    TraceFile trace(ranks, options);
    try {
      (ranks.any(options.seeds.has_value()) ? run_seeds : run_training)(options, console, ranks);
    } catch (const Stopped&) {
      trace.finish(console.notifier());
      throw;
    } catch (const SharedError& error) {
      if (!is_input_error(error)) trace.finish(console.notifier());
      throw;
    }
    return trace.finish(console.notifier());
  }
  ranks.on_root([&] {
    const std::vector<RankEstimate> estimates = dry_run(options, console.notifier());
    console.result(arguments.json ? to_json_text(estimates, arguments.plan)
                                  : to_text(estimates, arguments.plan));
  });
}

}  // namespace

Command train_command(CLI::App& app, const Settings& common) {
  const auto arguments = std::make_shared<TrainArguments>();
  TrainOptions& options = arguments->options;
  arguments->settings = joined(
      {options.settings(), grouped("Inspecting a run", inspection_settings(*arguments)), common});

  CLI::App& parser = *app.add_subcommand(
      "train",
      "Train a model, alone or under mpirun\n"
      "A flag that no layer uses is an error, except for `--hidden` and `--dropout`.");
  add_run_flags(parser, arguments->given, options, arguments->settings);
  finish_help(parser, "halognn train data.h5 -o run --model sage --layers 3 --hidden 256",
              {"config", "model", "hidden", "layers", "output", "dropout", "lr", "epochs", "resume",
               "device"});
  return {.parser = &parser,
          .run_on_ranks =
              [arguments](Console& console, Communicator& ranks) {
                run_train_command(*arguments, console, ranks);
              },
          .device = &options.compute.device,
          .checkpointing = &options.checkpointing,
          .is_dry_run = [arguments] { return arguments->dry_run; }};
}

}  // namespace halognn
