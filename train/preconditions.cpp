#include "train/preconditions.h"

#include "base/error.h"

namespace halognn {

Architecture fitted_architecture(Architecture architecture, const DatasetSummary& dataset,
                                 const std::filesystem::path& source, bool learns) {
  if (dataset.features == 0) {
    throw InputError(
        "{} has no node features, so it can be partitioned but not trained on; import it with "
        "some, or with --random-features 128",
        source.string());
  }
  if (dataset.classes() == 0 || (learns && dataset.train == 0)) {
    throw InputError("{} has no {}; import it with {}--split 0.6,0.2,0.2", source.string(),
                     learns ? "training nodes" : "classes",
                     dataset.classes() == 0 ? "labels, and a split of its own or " : "");
  }
  architecture.features = dataset.features;
  architecture.classes = dataset.classes();
  return architecture;
}

void check_options(const TrainOptions& options, const DatasetSummary& dataset,
                   const Notify& notify) {
  const std::string source = options.source;
  const std::string& model = options.architecture.model;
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
  const bool uses_weights = find_layer_type(model).propagation.weighted;
  if (uses_weights && !dataset.negative_edge.empty()) {
    throw InputError(
        "{}: {}, and {} has no meaning for negative weights; correct it, or import with "
        "--drop-weights",
        source, dataset.negative_edge, model);
  }
  if (dataset.weighted && !uses_weights)
    notify(fmt::format("warning: --model {} does not use the edges' weights", model));
  if (dataset.edge_type_names.size() > 1)
    notify(fmt::format("warning: --model {} does not use the edges' types", model));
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
