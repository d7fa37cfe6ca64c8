#include "train/preconditions.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "model/inputs/edge_use.h"
#include "train/clones.h"

namespace halognn {
namespace {

void check_objective(const TrainOptions& options, const DatasetSummary& dataset) {
  const std::string source = options.source;
  const TaskKind task = dataset.task.kind;
  const auto refuse = [&](const char* flag, const std::string& value,
                          const std::vector<std::string>& others) {
    throw InputError(
        "{} {} does not suit {}, whose task is {}; {}", flag, value, source, name_of(task),
        others.empty() ? "leave it out" : fmt::format("use one of {}", fmt::join(others, ", ")));
  };
  if (!options.metric.empty() && !find_metric(options.metric).suits(task))
    refuse("--metric", options.metric, metric_names(task));
  const std::vector<std::string> losses = task_of(dataset).loss_names();
  if (const std::string& loss = options.loss.name;
      !loss.empty() && std::ranges::count(losses, loss) == 0)
    refuse("--loss", loss, losses);
  const ClassWeights& weights = options.loss.class_weights;
  if (task != TaskKind::classes && (weights.balanced || !weights.listed.empty()))
    refuse("--class-weights",
           weights.balanced ? "balanced" : fmt::to_string(fmt::join(weights.listed, ",")), {});
  if (const Count listed = std::ssize(weights.listed); listed > 0 && listed != dataset.classes()) {
    throw InputError(
        "--class-weights lists {} weights, and {} has {} classes; give one each, in the order of "
        "'halognn info'",
        listed, source, dataset.classes());
  }
  if (task == TaskKind::links) return;
  if (const auto negatives = options.regularisation.negatives)
    refuse("--negatives", fmt::to_string(*negatives), {});
  if (const float share = options.regularisation.hidden_share; share > 0)
    refuse("--hide-links", fmt::to_string(share), {});
}

void check_links(const TrainOptions& options, const Architecture& architecture,
                 const DatasetSummary& dataset) {
  const Regularisation& given = options.regularisation;
  if (dataset.train_negatives > 0 && (given.negatives || options.loss.name == "bpr")) {
    throw InputError(
        "{} needs negatives that are drawn for each link, and {} has its own; leave it out, or "
        "import without train_negatives",
        given.negatives ? "--negatives" : "--loss bpr", options.source.string());
  }
  if (find_metric(options.metric).recommends && architecture.decoder.kind != Decoder::Kind::dot)
    throw InputError("--metric {} searches all candidates, which needs --decoder dot",
                     options.metric);
  if (given.hidden_share == 0) return;
  if (options.exchange.mode != ExchangeMode::exact)
    throw InputError(
        "--hide-links changes the graph in each epoch, which --exchange {} cannot follow; use "
        "--exchange exact",
        exchange_mode_names.at(static_cast<std::size_t>(options.exchange.mode)));
  if (!needs_of(architecture).walks.empty())
    throw InputError(
        "--hide-links works with sums and means, and not with attention, maxima or edge messages; "
        "leave it out, or use another --model or --aggregator");
}

void check_induction(const TrainOptions& options, const DatasetSummary& dataset) {
  const TaskFacts& task = dataset.task;
  if (!options.inductive || !task.has_pairs() || (task.edge_labels && task.by_time)) return;
  throw InputError(
      "--inductive leaves out held-out nodes, or the future, and {} {}", options.source.string(),
      task.edge_labels
          ? "has edges as examples and no times; leave it out, or import with --time-column"
          : "holds out links, which have already left the graph; leave it out");
}

void check_label_input(const TrainOptions& options, const Architecture& architecture,
                       const DatasetSummary& dataset) {
  if (!architecture.reads_labels()) return;
  if (dataset.task.has_pairs())
    throw InputError(
        "--label-input needs labels of nodes, and the examples of {} are {}; leave it out",
        options.source.string(), dataset.task.examples());
  if (ignores_edges(needs_of(architecture)))
    throw InputError(
        "--label-input shows a node its neighbours' labels, and this model ignores the edges; "
        "leave it out, or use another --model");
  if (options.exchange.mode == ExchangeMode::delayed)
    throw InputError(
        "--label-input hides other labels in each epoch, and delayed rows would give them away; "
        "use --exchange exact");
}

void check_learned_rows(const TrainOptions& options, const Architecture& architecture,
                        const DatasetSummary& dataset, const Notify& notify) {
  const NodeTypes learned = learned_types(architecture);
  if (learned.empty()) return;
  const bool scales =
      options.normalise == Normalise::row || options.normalise == Normalise::standard ||
      (options.normalise == Normalise::quantile && !reads_edge_features(architecture));
  if ((scales && learned.size() >= architecture.node_types.size()) ||
      (architecture.learned_rows && options.regularisation.input_dropout > 0))
    throw InputError(
        "{} has no features to scale or drop; use --normalize none and --input-dropout 0",
        options.source.string());
  if (architecture.learned_rows) {
    return notify(
        fmt::format("the nodes have {} features, so the first layer learns a row for each",
                    dataset.constant_features ? "only constant" : "no"));
  }
  notify(fmt::format("the nodes of type {}{} have no features, so the model learns a row for each",
                     quote(learned[0].name),
                     learned.size() > 1 ? fmt::format(" and of {} more", learned.size() - 1) : ""));
}

}  // namespace

void check_run(const TrainOptions& options, const Architecture& architecture,
               const DatasetSummary& dataset, const Notify& notify) {
  const std::string source = options.source;
  if (options.schedule.epochs == 0 && options.initial_weights.empty())
    throw InputError(
        "--epochs 0 would save a model that has learnt nothing; give it weights with "
        "--init-weights");
  if (options.schedule.epochs > 0 && dataset.train == 0)
    throw InputError(
        "{} has no training {}; import it with --split 0.6,0.2,0.2, or with 1,0,0 to learn from "
        "all{}",
        source, dataset.task.examples(),
        dataset.task.kind == TaskKind::links ? ", or give it train_pairs" : "");
  if (options.schedule.patience > 0 && (dataset.valid == 0 || options.schedule.eval_every == 0)) {
    throw InputError("--patience needs validation scores, but {}; leave it out",
                     dataset.valid == 0 ? source + " has no validation " + dataset.task.examples()
                                        : "--eval-every is 0");
  }
  check_objective(options, dataset);
  check_links(options, architecture, dataset);
  check_edge_use(architecture, dataset, options.source, notify);
  check_induction(options, dataset);
  check_label_input(options, architecture, dataset);
  check_clones(options, architecture, dataset);
  check_learned_rows(options, architecture, dataset, notify);
}

void require_messages(Communicator& ranks, const Shard& shard, const Architecture& architecture,
                      bool is_snapshot) {
  if (ignores_edges(needs_of(architecture)) || architecture.decoder) return;
  const ShardTopology& topology = shard.topology;
  bool hears = false;
  for (LocalId vertex = 0; vertex < topology.owned() && !hears; ++vertex) {
    hears = shard.nodes.is_in(Split::train, vertex) &&
            topology.in_degrees[vertex] >
                std::ranges::count(topology.edges.owned_to_owned[vertex], vertex);
  }
  if (ranks.any(hears)) return;
  ranks.on_root([&] {
    throw InputError(
        "no edge ends at a training node{}, and messages follow the edges' direction; import with "
        "--undirected or --add-inverses, or train --model linear on the features alone",
        is_snapshot ? " once the held-out nodes are left out" : "");
  });
}

void note_exchange_limits(const Architecture& architecture, const ExchangeOptions& exchange,
                          double cut_share, const Notify& notify) {
  if (cut_share == 0) return;
  const Program program = program_of(architecture);
  std::set<Count> exact;
  for (const Node& node : program.nodes) {
    if (!needs_of(node).walks.empty()) exact.insert(node.layer + 1);
  }
  if (!exact.empty() && (exchange.mode != ExchangeMode::exact || exchange.wire != Wire::fp32)) {
    notify(
        fmt::format("the attention, maxima or edge messages of layer(s) {} exchange exactly, in "
                    "float32: --exchange and --wire apply only to fixed weighted sums",
                    fmt::join(exact, ", ")));
  }
  const std::set<SumRule> sums = needs_of(program).sums;
  if (exchange.mode == ExchangeMode::none &&
      std::ranges::count(sums, SumRule::Scaling::none, &SumRule::scaling) > 0)
    notify(
        "warning: --exchange none can cost much accuracy when neighbours are summed; try delayed");
  if (exchange.mode != ExchangeMode::delayed || cut_share <= 0.5 || sums.empty()) return;
  notify(fmt::format(
      "warning: {:.0f}% of the edges join different owners, and delayed exchange can then diverge; "
      "watch the loss, or use fewer parts, --method cover or --exchange exact",
      100 * cut_share));
}

void require_scorable(Communicator& ranks, const Shard& shard, const Metric& metric) {
  const DatasetSummary& dataset = shard.header.dataset;
  if (!metric.needs_ranking || dataset.valid == 0 || dataset.task.kind == TaskKind::links) return;
  const ClassBalance balance = balance_of(ranks, shard.examples(), Split::valid, dataset.classes());
  for (Count at = 0; at < dataset.classes(); ++at) {
    if (balance.with[at] > 0 && balance.without[at] > 0) return;
  }
  ranks.on_root([&] {
    throw InputError(
        "{} needs validation {} with and without a class, but all {} are alike; use another "
        "--metric or another split",
        metric.name, dataset.task.examples(), dataset.valid);
  });
}

}  // namespace halognn
