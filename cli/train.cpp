// halognn train
#include "train/train.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/dry_run_report.h"
#include "cli/inherited_flags.h"
#include "cli/model_flags.h"
#include "cli/progress.h"
#include "cli/run_report.h"
#include "cli/score_report.h"
#include "cli/stop_signals.h"
#include "cli/version.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

constexpr Count max_epochs = 1'000'000'000;

void run_training(const TrainOptions& options, Console& console, Communicator& ranks) {
  Progress progress(console, options.schedule.epochs);
  const TrainResult result = train(ranks, options, console.notifier(),
                                   [&](const EpochRecord& record) { progress.show(record); });
  if (!result.summary) {
    throw Stopped(fmt::format(
        "stopped after epoch {} of {}, with a checkpoint in {}; --resume goes on from there",
        result.epochs, options.schedule.epochs, options.run.string()));
  }
  const RunSummary& summary = *result.summary;
  console.result(to_text(summary) + fmt::format("saved {}\n", model_path(options.run).string()));
  if (const std::string warning = one_class_warning(summary); !warning.empty())
    console.note(warning);
}

void add_task(CLI::App& parser, TrainOptions& options) {
  add_choice(
      parser, "--normalize", options.normalise, normalise_names,
      "Scale rows to sum to 1, or to mean 0 and deviation 1 every column, or those that need it");
  std::vector<std::string> names;
  for (const Metric& metric : metrics()) names.emplace_back(metric.name);
  parser
      .add_option("--metric", options.metric,
                  "Picks the best epoch (default: accuracy; roc-auc if one "
                  "class has most nodes; f1-micro if multi-label)")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
  const auto set_weights = [&options](const std::string& text) {
    ClassWeights& weights = options.class_weights;
    weights.balanced = lower_case(text) == "balanced";
    if (weights.balanced || lower_case(text) == "none") return;
    const auto is_weight = [](double value) { return value >= 1e-20 && value <= 1e20; };
    for (const double weight : parse_numbers(text, "--class-weights", is_weight))
      weights.listed.push_back(static_cast<float>(weight));
  };
  parser.add_option_function<std::string>("--class-weights", set_weights,
                                          "balanced, or a positive weight for each class: 1,20");
}

void add_schedule(CLI::App& parser, TrainOptions& options) {
  parser.add_option("--lr", options.optimiser.learning_rate, "Adam's learning rate")
      ->check(not_negative())
      ->capture_default_str();
  parser
      .add_option("--weight-decay", options.optimiser.weight_decay,
                  "L2 penalty, as in torch.optim.Adam")
      ->check(not_negative())
      ->capture_default_str();
  parser
      .add_option("--epochs", options.schedule.epochs,
                  "Passes over the whole graph; 0 only adopts --init-weights")
      ->transform(whole_number(0, max_epochs))
      ->capture_default_str();
  parser
      .add_option("--eval-every", options.schedule.eval_every,
                  "Epochs between evaluations; 0 for none")
      ->transform(whole_number(0, max_epochs))
      ->capture_default_str();
  parser
      .add_option("--patience", options.schedule.patience,
                  "Stop after this many epochs without a better validation score")
      ->transform(whole_number(0, max_epochs));
  add_seed(parser, options.regularisation.seed, "Fixes initial weights and dropout");
}

void add_survival(CLI::App& parser, CheckpointOptions& checkpointing) {
  checkpointing.stop_requested = stop_requested;
  checkpointing.before_epochs = stop_on_interruptions;
  parser.add_flag("--resume", checkpointing.resume,
                  "Go on from the folder's checkpoint, or start afresh if it has none");
  parser
      .add_option(
          "--checkpoint-every", checkpointing.checkpoint_every,
          "Epochs between checkpoints; 0 for only when asked to stop (default: five minutes)")
      ->transform(whole_number(0, max_epochs));
  add_duration(parser, "--time-limit", checkpointing.time_limit, 0,
               "Checkpoint and stop after this long: seconds, 45m, 1.5h or 1:30:00");
}

void add_exchange(CLI::App& parser, ExchangeOptions& options) {
  add_choice(parser, "--exchange", options.mode, exchange_mode_names,
             "How ranks share rows in training");
  parser.add_option("--delay", options.delay, "Epochs in which every delayed column is renewed")
      ->transform(whole_number(1, max_hidden))
      ->capture_default_str();
  parser.add_flag("--delay-output", options.delay_output, "Delay the last layer too");
  add_choice(parser, "--wire", options.wire, wire_names, "The encoding of those rows");
}

void check_exchange(const CLI::App& parser, ExchangeMode mode) {
  for (const std::string flag : {"--delay", "--delay-output"}) {
    if (parser.count(flag) > 0 && mode != ExchangeMode::delayed)
      throw InputError("{} has no effect without --exchange delayed", flag);
  }
}

struct TrainArguments : TrainOptions {
  ConfigFile file;
  ModelFlags model;
  bool dry_run = false;
  bool json = false;
};

// Collective. Only the root need see the checkpoint or the model that supplies settings.
void complete(TrainArguments& options, CLI::App& parser, Communicator& ranks) {
  std::string inherited;
  ranks.on_root([&] { inherited = nlohmann::json(inherited_settings(options)).dump(); });
  inherited = ranks.broadcast(inherited);
  ranks.together([&] {
    inherit_settings(nlohmann::json::parse(inherited), parser, options.file);
    check_exchange(parser, options.exchange.mode);
    options.architecture = options.model.architecture(parser, options.file);
    options.configuration = resolved_config(parser, options.file, options.architecture);
    options.configuration_file = options.file.path;
    options.version = short_version();
  });
}

}  // namespace

Command train_command(CLI::App& app) {
  const auto options = std::make_shared<TrainArguments>();
  CLI::App& parser = *app.add_subcommand("train", "Train a model, alone or under mpirun");
  add_example(parser,
              "mpirun -np 4 --bind-to none halognn train parts -o run --model sage --layers 3 "
              "--hidden 256");
  add_config_flag(parser, options->file);
  parser.add_option("data", options->source, "A dataset or a folder of shards")->required();
  add_output(parser, options->run, options->replace, "The folder for the model and its metrics");
  CLI::Option* output = parser.get_option("--output")->required(false);
  CLI::Option* dry = parser.add_flag("--dry-run", options->dry_run,
                                     "Only print each rank's memory and traffic; needs no mpirun");
  parser.add_flag("--json", options->json, "Print a dry run as JSON")->needs(dry);
  options->model.add_to(parser, options->regularisation);
  parser.add_option("--init-weights", options->initial_weights,
                    "Start from an earlier run, or a safetensors file");
  add_other_edges(parser, options->other_edges);
  parser
      .add_option_function<std::string>(
          "--layer-norm-mode",
          [&by_node = options->layer_norm_by_node](const std::string& /*mode*/) { by_node = true; },
          "Says that another program's layer norm took each node alone")
      ->check(CLI::IsMember({"node"}));
  add_task(parser, *options);
  add_schedule(parser, *options);
  add_survival(parser, options->checkpointing);
  add_exchange(parser, options->exchange);
  add_compute(parser, options->compute);
  parser.callback([options, output] {
    if (output->count() == 0 && !options->dry_run) throw CLI::RequiredError("--output");
  });
  return {.parser = &parser,
          .run_on_ranks =
              [options, &parser](Console& console, Communicator& ranks) {
                complete(*options, parser, ranks);
                if (!options->dry_run) return run_training(*options, console, ranks);
                ranks.on_root([&] {
                  const std::vector<RankEstimate> estimates = dry_run(*options, console.notifier());
                  console.result(options->json ? to_json_text(estimates) : to_text(estimates));
                });
              },
          .device = &options->compute.device,
          .checkpointing = &options->checkpointing,
          .is_dry_run = [options] { return options->dry_run; }};
}

}  // namespace halognn
