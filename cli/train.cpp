// halognn train
#include "train/train.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

constexpr Count max_layers = 256;
constexpr Count max_hidden = 1 << 16;
constexpr Count max_epochs = 1'000'000'000;

std::string to_text(const RunSummary& summary, const TrainOptions& options) {
  std::string text = fmt::format("{} epoch {} of {}: ", summary.scores.valid ? "best" : "last",
                                 summary.best_epoch, summary.epochs);
  if (summary.scores.valid)
    text += fmt::format("valid accuracy {:.2f}%, ", 100 * *summary.scores.valid);
  if (summary.scores.test)
    text += fmt::format("test accuracy {:.2f}%, ", 100 * *summary.scores.test);
  text += fmt::format("final loss {:.4g}\n{} an epoch, {} of setup, peak memory {} a rank\n",
                      summary.final_loss, format_seconds(summary.epoch_seconds),
                      format_seconds(summary.setup_seconds),
                      format_bytes(static_cast<double>(summary.peak_rss_bytes)));
  return text + fmt::format("saved {}\n", model_path(options.run).string());
}

void run(const TrainOptions& options, Console& console, Communicator& ranks) {
  Progress progress(console, options.epochs);
  const RunSummary summary = train(ranks, options, console.notifier(),
                                   [&](const EpochRecord& record) { progress.show(record); });
  console.result(to_text(summary, options));
}

void add_model(CLI::App& parser, TrainOptions& options) {
  const auto rate = number_that("from 0 to below 1", [](double value) {
    return value >= 0 && static_cast<float>(value) < 1;
  });
  Architecture& architecture = options.architecture;
  parser.add_option("--model", architecture.model, "The type of layer")
      ->transform(CLI::IsMember(layer_type_names(), CLI::ignore_case))
      ->capture_default_str();
  parser.add_option("--layers", architecture.layers, "Graph layers")
      ->transform(whole_number(1, max_layers))
      ->capture_default_str();
  parser.add_option("--hidden", architecture.hidden, "Width of the hidden layers")
      ->transform(whole_number(1, max_hidden))
      ->capture_default_str();
  parser.add_option("--dropout", options.regularisation.dropout, "Dropout after each hidden layer")
      ->check(rate)
      ->capture_default_str();
  parser
      .add_option("--input-dropout", options.regularisation.input_dropout,
                  "Dropout on the features")
      ->check(rate)
      ->capture_default_str();
  parser.add_option("--init-weights", options.initial_weights, "Start from this safetensors file");
}

void add_schedule(CLI::App& parser, TrainOptions& options) {
  const auto not_negative = number_that("of 0 or more", [](double value) { return value >= 0; });
  parser.add_option("--lr", options.optimiser.learning_rate, "Adam's learning rate")
      ->check(not_negative)
      ->capture_default_str();
  parser
      .add_option("--weight-decay", options.optimiser.weight_decay,
                  "L2 penalty, as in torch.optim.Adam")
      ->check(not_negative)
      ->capture_default_str();
  parser.add_option("--epochs", options.epochs, "Passes over the whole graph")
      ->transform(whole_number(1, max_epochs))
      ->capture_default_str();
  parser.add_option("--eval-every", options.eval_every, "Epochs between evaluations; 0 for none")
      ->transform(whole_number(0, max_epochs))
      ->capture_default_str();
  add_seed(parser, options.regularisation.seed, "Fixes initial weights and dropout");
}

}  // namespace

Command train_command(CLI::App& app) {
  const auto options = std::make_shared<TrainOptions>();
  CLI::App& parser = *app.add_subcommand("train", "Train a model, alone or under mpirun");
  parser.add_option("data", options->source, "A dataset or a folder of shards")->required();
  add_output(parser, options->run, options->replace, "The folder for the model and its metrics");
  add_model(parser, *options);
  add_schedule(parser, *options);
  add_compute(parser, options->compute);
  return {.parser = &parser, .run_on_ranks = [options](Console& console, Communicator& ranks) {
            run(*options, console, ranks);
          }};
}

}  // namespace halognn
