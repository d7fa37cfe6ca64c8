// Everything that a user can set for a training run, and the one table that describes it. To add a
// setting, add its variable and its row. A layer's settings are in model/layer_spec.h.
#pragma once

#include <filesystem>
#include <functional>

#include "model/inputs/feature_scaling.h"
#include "train/compute.h"
#include "train/epoch_loop.h"

namespace halognn {

struct CheckpointOptions {
  bool resume = false;
  std::optional<Count> every;        // In epochs, with 0 for never. Otherwise the clock decides.
  std::optional<double> time_limit;  // In seconds.
  // It is asked between epochs. If it says so on any rank, the run checkpoints and stops.
  std::function<bool()> stop_requested = [] { return false; };
  // It is called at the point from which there is work to lose.
  std::function<void()> before_epochs = [] {};
};

Field class_weights_field(ClassWeights& weights);
Field metric_field(std::string& name);

inline Setting other_edges_setting(bool& allowed) {
  return {"other-edges", field::on_off(allowed),
          "Accept a graph that differs from the model's in direction or in having weights",
          Scope::local};
}

inline Setting input_dropout_setting(float& rate) {
  return {"input-dropout", field::number(rate, dropout_rates), "Dropout on the features"};
}

struct TrainOptions : RunSettings {
  std::filesystem::path source;
  std::filesystem::path run;
  bool replace = false;
  std::filesystem::path initial_weights;  // If it is empty, the seed draws them.
  bool other_edges = false;
  std::string layer_norm_mode;
  std::filesystem::path trace;
  Normalise normalise = Normalise::automatic;
  bool inductive = false;
  std::string decoder;  // It is empty if the examples are nodes.
  std::optional<Count> seeds;
  Schedule schedule;
  CheckpointOptions checkpointing;
  ComputeOptions compute;

  // These are not set directly.
  Architecture architecture;                 // The data decides its features and classes.
  std::string configuration;                 // It is saved with the run, as config.toml.
  std::filesystem::path configuration_file;  // The one that the user gave, if any.
  std::string version;                       // The program's.

  Settings settings() {
    return joined({file_settings(), architecture.additions.settings(), learning_settings(),
                   pair_settings(), schedule_settings(), exchange_settings(), compute.settings()});
  }

 private:
  static constexpr Count max_epochs = 1'000'000'000;
  static constexpr Count max_seeds = 1000;

  Settings file_settings() {
    using namespace field;
    return {{"data", path(source), "A dataset or a folder of shards", Scope::local},
            {"output", path(run), "The folder for the model and its metrics", Scope::command},
            {"force", on_off(replace), "Replace an earlier output", Scope::command},
            {"init-weights", path(initial_weights),
             "Start from an earlier run, or a safetensors file", Scope::kept},
            other_edges_setting(other_edges),
            {"layer-norm-mode", one_of(layer_norm_mode, {"node"}),
             "Says that another program's layer norm took each node alone", Scope::local}};
  }

  Settings learning_settings() {
    using namespace field;
    return {
        input_dropout_setting(regularisation.input_dropout),
        {"normalize", choice(normalise, normalise_names),
         "Scale rows to sum to 1, or to mean 0 and deviation 1 every column, or those that "
         "need it, or map columns to a normal distribution by rank"},
        {"inductive", on_off(inductive),
         "Train without the held-out nodes, and score on the whole graph (default: after a "
         "split by time; --inductive=false turns it off)"},
        {"metric", metric_field(metric),
         "Picks the best epoch (default: accuracy, f1-micro, roc-auc or rmse, by the task)"},
        {"loss", one_of(loss.name, {"mse", "mae", "bce", "bpr"}),
         "For a regression (default: mse), or for links (default: bce)"},
        {"class-weights", class_weights_field(loss.class_weights),
         "balanced, or a positive weight for each class: 1,20"},
        {"lr", number(optimiser.learning_rate, not_negative), "Adam's learning rate",
         Scope::schedule},
        {"weight-decay", number(optimiser.weight_decay, not_negative),
         "L2 penalty, as in torch.optim.Adam", Scope::schedule},
        {"clip", number(optimiser.largest_norm, not_negative),
         "Scale the gradient down to this norm where it is larger; 0 for never", Scope::schedule},
        {"seed", whole(regularisation.seed, 0, std::numeric_limits<Count>::max()),
         "Fixes initial weights and dropout"},
        {"seeds", whole(seeds, 1, max_seeds),
         "Train with so many seeds, from --seed on, and report the mean and the deviation",
         Scope::schedule}};
  }

  Settings pair_settings() {
    using namespace field;
    constexpr Count most_negatives = 1024;
    return {{"decoder", one_of(decoder, {"dot", "mlp"}),
             "What scores a pair (default: dot for links, mlp for edge labels)"},
            {"negatives", whole(regularisation.negatives, 1, most_negatives),
             "Drawn for each training link in each epoch (default: 1)"},
            {"hide-links", number(regularisation.hidden_share, dropout_rates),
             "Hide this share of the links in each epoch, and train on those"}};
  }

  Settings schedule_settings() {
    using namespace field;
    return {{"epochs", whole(schedule.epochs, 0, max_epochs),
             "Passes over the whole graph; 0 only adopts --init-weights", Scope::schedule},
            {"eval-every", whole(schedule.eval_every, 0, max_epochs),
             "Epochs between evaluations; 0 for none", Scope::schedule},
            {"patience", whole(schedule.patience, 0, max_epochs),
             "Stop after this many epochs without a better validation score; 0 for never",
             Scope::schedule},
            {"resume", on_off(checkpointing.resume),
             "Go on from the folder's checkpoint, or start afresh if it has none", Scope::command},
            {"checkpoint-every", whole(checkpointing.every, 0, max_epochs),
             "Epochs between checkpoints; 0 for only when asked to stop (default: five minutes)",
             Scope::kept},
            {"time-limit", duration(checkpointing.time_limit),
             "Checkpoint and stop after this long: seconds, 45m, 1.5h or 1:30:00", Scope::local}};
  }

  Settings exchange_settings() {
    using namespace field;
    const Condition delayed{"exchange", "delayed"};
    // A resumed run may leave delayed exchange, which only drops its rows, but it cannot enter it.
    const Scope scope = exchange.keeps_rows() ? Scope::result : Scope::schedule;
    return {
        {"exchange", choice(exchange.mode, exchange_mode_names), "How ranks share rows in training",
         scope},
        {"delay", whole(exchange.delay, 1, max_hidden),
         "Epochs in which every delayed column, or distgnn's every bin, has its turn", scope,
         Condition{"exchange", "delayed or distgnn"}},
        {"delay-output", on_off(exchange.delay_output), "Delay the last layer too", scope, delayed},
        {"wire", choice(exchange.wire, wire_names), "The encoding of those rows", Scope::schedule}};
  }
};

}  // namespace halognn
