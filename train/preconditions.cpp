#include "train/preconditions.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "model/inputs/edge_use.h"

namespace halognn {

void check_run(const TrainOptions& options, const Architecture& architecture,
               const DatasetSummary& dataset, const Notify& notify) {
  const std::string source = options.source;
  if (options.schedule.epochs == 0 && options.initial_weights.empty())
    throw InputError(
        "--epochs 0 would save a model that has learnt nothing; give it weights with "
        "--init-weights");
  if (options.schedule.epochs > 0 && dataset.train == 0)
    throw InputError("{} has no training nodes; import it with --split 0.6,0.2,0.2", source);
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
  check_edge_use(architecture, dataset, options.source, notify);
  if (!architecture.learned_rows) return;
  if (options.normalise == Normalise::row || options.normalise == Normalise::standard ||
      options.regularisation.input_dropout > 0)
    throw InputError(
        "{} has no features to scale or drop; use --normalize none and --input-dropout 0", source);
  notify(fmt::format("the nodes have {} features, so the first layer learns a row for each",
                     dataset.constant_features ? "only constant" : "no"));
}

void require_messages(Communicator& ranks, const Shard& shard, const Architecture& architecture) {
  const GraphNeeds needs = needs_of(architecture);
  if (needs.sums.empty() && needs.walks.empty()) return;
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
        "no edge ends at a training node, and messages follow the edges' direction; import with "
        "--undirected or --add-inverses, or train --model linear on the features alone");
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
  if (!metric.needs_ranking || dataset.valid == 0) return;
  const ClassBalance balance = balance_of(ranks, shard.nodes, Split::valid, dataset.classes());
  for (Count at = 0; at < dataset.classes(); ++at) {
    if (balance.with[at] > 0 && balance.without[at] > 0) return;
  }
  ranks.on_root([&] {
    throw InputError(
        "{} needs validation nodes with and without a class, but all {} are alike; use another "
        "--metric or another split",
        metric.name, dataset.valid);
  });
}

}  // namespace halognn
