#include "train/preconditions.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "train/edge_use.h"
#include "train/model_fit.h"

namespace halognn {
namespace {

void check_options(const TrainOptions& options, const DatasetSummary& dataset,
                   const Notify& notify) {
  const std::string source = options.source;

  if (options.schedule.epochs == 0 && options.initial_weights.empty())
    throw InputError(
        "--epochs 0 would save a model that has learnt nothing; give it weights with "
        "--init-weights");
  if (options.schedule.patience > 0 && (dataset.valid == 0 || options.schedule.eval_every == 0)) {
    throw InputError(
        "--patience needs validation scores, but {}; leave it out",
        dataset.valid == 0 ? source + " has no validation nodes" : "--eval-every is 0");
  }
  if (const Count listed = std::ssize(options.class_weights.listed);
      listed > 0 && listed != dataset.classes()) {
    throw InputError(
        "--class-weights lists {} weights, and {} has {} classes; give one each, in the order of "
        "'halognn info'",
        listed, source, dataset.classes());
  }
  if (dataset.features > 0) return;
  if (options.normalise != Normalise::none || options.regularisation.input_dropout > 0)
    throw InputError(
        "{} has no features to scale or drop; use --normalize none and --input-dropout 0", source);
  notify("the nodes have no features, so the first layer learns a row for each");
}

}  // namespace

Architecture fitted_architecture(Architecture architecture, const DatasetSummary& dataset,
                                 const std::filesystem::path& source, bool learns) {
  architecture.learned_rows = dataset.features == 0;
  if (architecture.learned_rows &&
      (!takes_sparse_input(architecture) || dataset.nodes > max_learned_rows)) {
    throw InputError(
        "{} has no node features, and rows cannot be learnt for {}; import it with features, or "
        "with --random-features 128",
        source.string(),
        takes_sparse_input(architecture) ? "so many nodes"
                                         : "a first layer that takes a max or min");
  }
  if (dataset.classes() == 0 || (learns && dataset.train == 0)) {
    throw InputError("{} has no {}; import it with {}--split 0.6,0.2,0.2", source.string(),
                     learns ? "training nodes" : "classes",
                     dataset.classes() == 0 ? "labels, and a split of its own or " : "");
  }
  Count& last_width = architecture.layers.back().width;
  if (last_width != 0 && last_width != dataset.classes()) {
    throw InputError(
        "the last layer's width is {}, but {} has {} classes; leave that width out, or list one "
        "more layer",
        last_width, source.string(), dataset.classes());
  }
  last_width = dataset.classes();
  architecture.features = architecture.learned_rows ? dataset.nodes : dataset.features;
  architecture.edge_types = std::ssize(dataset.edge_type_names);
  architecture.edge_features = dataset.edge_features;
  parameters_of(architecture);  // Each layer checks its own settings.
  return architecture;
}

CheckedRun check_run(const TrainOptions& options, const DatasetSummary& dataset,
                     const Notify& notify) {
  CheckedRun run{fitted_architecture(options.architecture, dataset, options.source,
                                     options.schedule.epochs > 0)};
  check_options(options, dataset, notify);
  check_edge_use(run.architecture, dataset, options.source, notify);
  if (!options.initial_weights.empty())
    run.initial_weights = adopt_weights(options.initial_weights, run.architecture,
                                        options.normalise, dataset, notify);
  return run;
}

void note_exchange_limits(const Architecture& architecture, const ExchangeOptions& exchange,
                          double cut_share, const Notify& notify) {
  if (cut_share == 0) return;
  std::vector<Count> exact;
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    if (!needs_of(architecture.shape_of(layer)).walks.empty()) exact.push_back(layer + 1);
  }
  if (!exact.empty() && (exchange.mode != ExchangeMode::exact || exchange.wire != Wire::fp32)) {
    notify(
        fmt::format("layer(s) {} exchange exactly, in float32: --exchange and --wire apply only to "
                    "fixed weighted sums",
                    fmt::join(exact, ", ")));
  }
  const std::set<Propagation> sums = needs_of(architecture).sums;
  if (exchange.mode == ExchangeMode::none &&
      std::ranges::count(sums, Propagation::Scaling::none, &Propagation::scaling) > 0)
    notify(
        "warning: --exchange none can cost much accuracy when neighbours are summed; try delayed");
  if (exchange.mode != ExchangeMode::delayed || cut_share <= 0.5 || sums.empty()) return;
  notify(fmt::format(
      "warning: {:.0f}% of the edges join different owners, and delayed exchange can then diverge; "
      "watch the loss, or use fewer parts, --method cover or --exchange exact",
      100 * cut_share));
}

void require_scorable(Communicator& ranks, const Shard& shard, Metric metric) {
  const DatasetSummary& dataset = shard.header.dataset;
  if (!needs_ranking(metric) || dataset.valid == 0) return;
  const ClassBalance balance = balance_of(ranks, shard.nodes, Split::valid, dataset.classes());
  for (Count at = 0; at < dataset.classes(); ++at) {
    if (balance.with[at] > 0 && balance.without[at] > 0) return;
  }
  ranks.on_root([&] {
    throw InputError(
        "{} needs validation nodes with and without a class, but all {} are alike; use another "
        "--metric or another split",
        name_of(metric), dataset.valid);
  });
}

}  // namespace halognn
