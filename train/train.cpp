#include "train/train.h"

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/stopwatch.h"
#include "train/epoch_loop.h"
#include "train/load_shard.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

Architecture architecture_for(const TrainOptions& options, const DatasetSummary& dataset) {
  if (dataset.features == 0) {
    throw InputError(
        "{} has no node features, so it can be partitioned but not trained on; import it with "
        "x.npy",
        options.source.string());
  }
  if (dataset.train == 0) {
    throw InputError("{} has no training nodes; import it with y.npy and train_idx.npy",
                     options.source.string());
  }
  Architecture architecture = options.architecture;
  architecture.features = dataset.features;
  architecture.classes = dataset.classes();
  return architecture;
}

void require_same_weights(Communicator& ranks, const std::vector<float>& weights) {
  const auto hashes = ranks.all_gather(Fingerprint().add(weights).value());
  if (std::ranges::count(hashes, hashes[0]) != ranks.size()) {
    throw SharedError(
        "the ranks ended with different weights; run one build, with the same flags, on all",
        false);
  }
}

}  // namespace

RunSummary train(Communicator& ranks, const TrainOptions& options, const Notify& notify,
                 const EpochObserver& observe) {
  const Stopwatch clock;
  std::optional<RunFolder> folder;
  std::vector<float> weights;
  ranks.on_root([&] {
    const Architecture architecture =
        architecture_for(options, peek_summary(options.source, ranks.size()));
    if (!options.initial_weights.empty())
      weights = read_weights(options.initial_weights, architecture);
    folder.emplace(options.run, options.replace);
  });
  const Compute compute = start_compute(ranks, options.compute, notify);
  Shard shard = load_shard(ranks, options.source, folder ? folder->parts_folder() : "", notify);

  Model model{architecture_for(options, shard.header.dataset), shard.header.dataset.class_names};
  std::optional<Trainer> trainer;
  ranks.together([&] {
    trainer.emplace(*compute.device, ranks, std::move(shard), model.architecture,
                    options.regularisation, options.optimiser);
    if (ranks.is_root() && weights.empty())
      weights = initial_weights(model.architecture, options.regularisation.seed);
  });
  trainer->start(ranks.broadcast(std::move(weights)));
  const double setup_seconds = std::ranges::max(ranks.all_gather(clock.seconds()));

  EpochLoop loop(ranks, *trainer, options.epochs, options.eval_every);
  Count epoch = 1;
  for (; epoch <= options.epochs; ++epoch) {
    const auto record = loop.run(epoch);
    if (!record) break;
    ranks.on_root([&] { folder->log(*record); });
    observe(*record);
  }

  model.weights = loop.best_weights();
  const bool diverged = epoch <= options.epochs || model.weights.empty();
  const std::string divergence = fmt::format(
      "training diverged: the loss is not finite at epoch {}; lower --lr, or scale the features "
      "down",
      epoch);
  if (model.weights.empty()) throw SharedError(divergence, false);
  require_same_weights(ranks, model.weights);

  RunSummary summary = loop.summary();
  summary.setup_seconds = setup_seconds;
  summary.peak_rss_bytes = std::ranges::max(ranks.all_gather(peak_resident_bytes()));
  summary.ranks = ranks.size();
  summary.threads = compute.threads;
  summary.device = compute.device->description();
  ranks.on_root([&] {
    if (diverged && folder->replaces_a_model())
      throw std::runtime_error(divergence + " (the earlier run is kept)");
    folder->finish(model, summary);
    if (diverged) {
      throw std::runtime_error(
          fmt::format("{} (the model of epoch {} is saved)", divergence, summary.best_epoch));
    }
  });
  return summary;
}

}  // namespace halognn
