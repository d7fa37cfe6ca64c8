#include "train/settings.h"

namespace halognn {
namespace {

constexpr Count max_epochs = 1'000'000'000;

Field class_weights_field(ClassWeights& weights) {
  const auto read = [&weights](const std::string& text) {
    constexpr NumberRange range{"from 1e-20 to 1e20",
                                [](double value) { return value >= 1e-20 && value <= 1e20; }};
    weights = {is_one_of(text, {"balanced"})};
    if (weights.balanced || is_one_of(text, {"none", "[]"})) return;
    for (const double weight : numbers_in(trimmed(text, "[]"), range))
      weights.listed.push_back(static_cast<float>(weight));
  };
  const auto value = [&weights]() -> SettingValue {
    if (weights.balanced) return "balanced";
    std::vector<double> listed(weights.listed.size());
    std::ranges::transform(weights.listed, listed.begin(), as_written);
    return listed;
  };
  return {"TEXT", read, value};
}

Field metric_field(std::string& name) {
  Field listed = field::one_of(name, metric_names());
  listed.read = [&name](const std::string& text) { name = find_metric(text).name; };
  return listed;
}

Settings file_settings(TrainOptions& options) {
  using namespace field;
  return {
      {"data", path(options.source),
       "A dataset or a folder of shards\n"
       "Shards need one rank each. Given a dataset and several ranks, it first partitions it into "
       "`RUN/parts`, which every rank must be able to read.",
       Scope::local},
      {"output", path(options.run), "The run's folder, for the model and its scores",
       Scope::command},
      {"force", on_off(options.replace),
       "Replace an earlier run\n"
       "Its `parts` go at the start, its checkpoint at the first save, and the rest once the new "
       "run has finished.",
       Scope::command}};
}

Settings starting_settings(TrainOptions& options) {
  using namespace field;
  return {{"init-weights", path(options.initial_weights),
           "Start from an earlier run's model, or from a safetensors file\n"
           "A run brings its layers and its scaling. Another program's file brings neither, so "
           "describe its model with flags.",
           Scope::kept},
          other_edges_setting(options.other_edges),
          {"layer-norm-mode", one_of(options.layer_norm_mode, {"node"}),
           "Confirm that another program's layer norm took each node alone\n"
           "PyTorch Geometric's takes the whole graph by default, which halognn cannot do.",
           Scope::local}};
}

Settings input_settings(TrainOptions& options) {
  using namespace field;
  return {
      input_dropout_setting(options.regularisation.input_dropout),
      {"normalize", choice(options.normalise, normalise_names),
       "How features are scaled\n"
       "`auto` gives mean 0 and deviation 1 to the columns that need it. `standard` does that to "
       "every column, which makes sparse features dense. `row` divides each node's features by the "
       "sum of their magnitudes. `quantile` maps each column to a normal distribution by rank, "
       "which suits heavy tails such as amounts of money, and serves up to 4,000 columns."},
      {"inductive", on_off(options.inductive),
       "Train on the graph without its validation and test nodes\n"
       "Scores still come from the whole graph, so they show how the model does on nodes that it "
       "has never seen. Scaling and batch norm go by the nodes that training sees. A rank holds "
       "both graphs, which takes up to twice the graph's memory. It is on after a split by time, "
       "unless you pass `--inductive=false`."}};
}

Settings learning_settings(TrainOptions& options) {
  using namespace field;
  constexpr Count max_seeds = 1000;
  return {
      {"metric", metric_field(options.metric),
       "The validation score that picks the saved epoch\n"
       "The default is `accuracy` for classes, `f1-micro` for several labels a node, `rmse` for "
       "numbers, and `roc-auc` for links or where one class has four fifths of the training "
       "nodes."},
      {"loss", one_of(options.loss.name, {"mse", "mae", "bce", "bpr"}),
       "What a regression (default: mse) or a model of links (default: bce) minimises\n"
       "`mse` and `mae` are the mean squared and absolute errors of the standardised targets. "
       "`bce` is the mean binary cross-entropy of the links plus that of the negatives. `bpr` is "
       "the mean of softplus(a negative's score - its link's score). Classes always take "
       "cross-entropy."},
      {"class-weights", class_weights_field(options.loss.class_weights),
       "balanced, or a weight for each class, such as 1,20\n"
       "`balanced` gives each class an equal share of the loss. A list follows the order of "
       "`halognn info`. With several labels a node, each weight is PyTorch's `pos_weight`."},
      {"lr", number(options.optimiser.learning_rate, not_negative),
       "Adam's learning rate; 0.001 when --init-weights names a run", Scope::schedule},
      {"weight-decay", number(options.optimiser.weight_decay, not_negative),
       "The L2 penalty on the weights\nIt is added to the gradient, as in `torch.optim.Adam`.",
       Scope::schedule},
      {"clip", number(options.optimiser.largest_norm, not_negative),
       "Scale the gradient down to this norm where it is larger; 0 for never", Scope::schedule},
      {"seed", whole(options.regularisation.seed, 0, std::numeric_limits<Count>::max()),
       "Fixes the initial weights, dropout and every other random choice"},
      {"seeds", whole(options.seeds, 1, max_seeds),
       "Train with this many seeds, and report the mean and the deviation\n"
       "They count from `--seed`, and each has a run of its own, such as `RUN/seed-0`. `RUN` gets "
       "a copy of the one that is best on validation. `--time-limit` covers them all, and "
       "`--resume` may add seeds or epochs but change nothing else.",
       Scope::schedule}};
}

Settings pair_settings(TrainOptions& options) {
  using namespace field;
  constexpr Count most_negatives = 1024;
  return {
      {"decoder", one_of(options.decoder, {"dot", "mlp"}),
       "What scores a pair of nodes (default: dot for links, mlp for edge labels)\n"
       "`dot` is the dot product of the two nodes' last rows. `mlp` is a small network over both "
       "rows and the edge's features."},
      {"negatives", whole(options.regularisation.negatives, 1, most_negatives),
       "Random pairs drawn for each training link in each epoch (default: 1)\n"
       "Each joins the link's source to a node from a pool of up to 4,096 candidates, which is "
       "drawn anew in each epoch. A dataset's own `train_negatives` replace them, and rule out "
       "`--loss bpr`."},
      {"hide-links", number(options.regularisation.hidden_share, dropout_rates),
       "Hide this share of the links in each epoch, and learn from those alone\n"
       "Without it, the model sees every link that it is asked about in training, which it never "
       "does later. It needs exact exchange, and layers that sum or average."}};
}

Settings schedule_settings(Schedule& schedule) {
  using namespace field;
  return {{"epochs", whole(schedule.epochs, 0, max_epochs),
           "Passes over the whole graph\n"
           "With 0, the run only scores and saves the model of `--init-weights`.",
           Scope::schedule},
          {"eval-every", whole(schedule.eval_every, 0, max_epochs),
           "Epochs between evaluations; 0 for none\n"
           "The last epoch is evaluated too. Without evaluations, it is the one that is saved.",
           Scope::schedule},
          {"patience", whole(schedule.patience, 0, max_epochs),
           "Stop after this many epochs without a better validation score; 0 for never",
           Scope::schedule}};
}

Settings saving_settings(CheckpointOptions& checkpointing) {
  using namespace field;
  return {
      {"resume", on_off(checkpointing.resume),
       "Go on from the folder's checkpoint, or start afresh if it has none\n"
       "Flags that you leave out come from the checkpoint. You may change the schedule, the "
       "optimiser's flags, the wire, the devices, the threads and the ranks. Another dataset, "
       "model, seed, metric, scaling or class weights is refused. A run may leave `delayed` or "
       "`distgnn` exchange but not enter it, and needs the same shards while it stays.",
       Scope::command},
      {"checkpoint-every", whole(checkpointing.every, 0, max_epochs),
       "Epochs between checkpoints; 0 for only when asked to stop\n"
       "The default is every five minutes, or twenty times as long as the last save took, and at "
       "the end.",
       Scope::kept},
      {"time-limit", duration(checkpointing.time_limit),
       "Save a checkpoint and stop after this long: seconds, 45m, 1.5h or 1:30:00\n"
       "It stops after the first epoch that ends past the limit, so leave room for an epoch and a "
       "save.",
       Scope::local}};
}

Settings exchange_settings(ExchangeOptions& exchange) {
  using namespace field;
  // A resumed run may leave delayed exchange, which only drops its rows, but it cannot enter it.
  const Scope scope = exchange.keeps_rows() ? Scope::result : Scope::schedule;
  return {{"exchange", choice(exchange.mode, exchange_mode_names),
           "How ranks get each other's rows in training\n"
           "`exact` gets them all in every epoch, `delayed` renews a slice in each, and `none` "
           "does without. `distgnn` is the paper's delayed exchange, for comparisons: it takes "
           "fixed sums and means over nodes with features, and refuses types, links, batch norm, "
           "degrees or labels as inputs, and `--dry-run`.",
           scope},
          {"delay", whole(exchange.delay, 1, max_hidden),
           "Epochs that it takes to renew all delayed data\nWith `distgnn` it may be 100 at most.",
           scope, Condition{"exchange", "delayed or distgnn"}},
          {"delay-output", on_off(exchange.delay_output),
           "Delay the last layer too\nThis can make a run diverge late, so watch its final loss.",
           scope, Condition{"exchange", "delayed"}},
          {"wire", choice(exchange.wire, wire_names),
           "How exchanged rows are encoded\n"
           "A row of W numbers takes 4W bytes in `fp32`, 2W in `bf16`, and W + 4 in `int8`, which "
           "rounds up or down at random so that it has no bias.",
           Scope::schedule}};
}

}  // namespace

Setting other_edges_setting(bool& allowed) {
  return {"other-edges", field::on_off(allowed),
          "Accept a graph that differs from the model's in direction or in having weights",
          Scope::local};
}

Setting input_dropout_setting(float& rate) {
  return {"input-dropout", field::number(rate, dropout_rates),
          "Dropout on the features\n"
          "It slows training, since the first layer's sum can no longer be computed just once."};
}

Settings TrainOptions::settings() {
  return joined({grouped("Files", joined({file_settings(*this), starting_settings(*this)})),
                 architecture.additions.settings(), grouped("Inputs", input_settings(*this)),
                 grouped("Learning", learning_settings(*this)),
                 grouped("Links and edge labels", pair_settings(*this)),
                 grouped("Learning", schedule_settings(schedule)),
                 grouped("Checkpoints", saving_settings(checkpointing)),
                 grouped("Several ranks", exchange_settings(exchange)), compute.settings()});
}

}  // namespace halognn
