#include "train/dry_run.h"

#include <malloc.h>

#include "base/machine.h"
#include "device/dry_device.h"
#include "graph/shard_file.h"
#include "model/inputs/compatibility.h"
#include "model/inputs/node_keys.h"
#include "partition/whole_shard.h"
#include "train/preconditions.h"
#include "train/snapshot.h"
#include "train/starting_model.h"

namespace halognn {
namespace {

// MPI, the math libraries and their threads took this much on small graphs.
constexpr Count library_bytes = Count{20} << 20;
// MPI's buffers grow with the traffic and the fabric.
constexpr Count worst_library_bytes = Count{128} << 20;

RankEstimate estimate_rank(const TrainOptions& options, const StartingModel& start, Shard shard) {
  const Model& model = start.model;
  const Architecture architecture = on_rows_of(shard.header.dataset, model.architecture);
  const Count loading_bytes = peak_resident_bytes();
  RankEstimate estimate{shard.topology.owned(), shard.topology.edges.size()};
  const Metric metric = metric_of(model);
  const DeviceOptions& real = options.compute.device;
  const bool on_cpu = real.kind == DeviceKind::cpu;
  DryDevice device(!on_cpu, real.precision, on_cpu && real.kernel != "reference");
  Features& features = shard.nodes.features;
  if (start.is_fitted) {
    prepare_inputs(model, shard);
    match_classes(model, shard);
  }
  if (model.scaling.kind == Normalise::standard) {
    features = DenseMatrix{width_of(features)};
    for (TypedRows& rows : shard.by_type)
      rows.features =
          DenseMatrix{width_of(rows.features),
                      std::vector<float>(rows.vertices.size() * width_of(rows.features))};
  }
  const auto* dense = std::get_if<DenseMatrix>(&features);
  const Count unread = dense != nullptr && dense->values.empty() ? dense->columns : 0;

  Communicator ranks(Communicator::Pretend{shard.header.part, shard.header.parts});
  std::optional<Shard> snapshot;
  if (options.inductive) {
    if (unread > 0) features = {};
    snapshot = training_snapshot(ranks, shard);
    if (unread > 0) features = snapshot->nodes.features = DenseMatrix{unread};
  }
  device.pretend_host_holds((estimate.nodes + (snapshot ? snapshot->nodes.size() : 0)) * unread *
                            Count{sizeof(float)});
  const RunSettings settings{
      options.regularisation,          options.optimiser, options.exchange, {options.loss.name},
      options.schedule.eval_every > 0, model.metric};
  RunGraphs graphs(device, ranks, std::move(shard), std::move(snapshot), architecture, settings);
  Run run(graphs.trained, architecture, settings, graphs.whole());
  estimate.plan = run.model().plan_text();
  run.find_gradients(1);
  const Count first_epoch_bytes = run.costs().halo_bytes;
  const Count cycle = options.exchange.mode == ExchangeMode::delayed ? options.exchange.delay : 1;
  for (Count epoch = 2; epoch < 2 + cycle; ++epoch) run.find_gradients(epoch);
  estimate.halo_bytes_per_epoch = (run.costs().halo_bytes - first_epoch_bytes) / cycle;
  // The host also holds the best weights, and a checkpoint's copies.
  const Count saving_bytes = 3 * run.model().runner().weight_count() * Count{sizeof(float)};
  // A search of all candidates would take as long as a real one.
  options.schedule.eval_every > 0 && !metric.recommends
      ? run.evaluate(metric.needs_ranking).has_value()
      : run.can_go_on(1 + cycle);

  estimate.expected_bytes = library_bytes + std::max({loading_bytes, peak_resident_bytes(),
                                                      device.peak().host + saving_bytes});
  estimate.worst_case_bytes =
      worst_library_bytes + peak_resident_bytes() + device.peak_host_buffers() + saving_bytes;
  estimate.gpu_bytes = device.peak().gpu;
  return estimate;
}

}  // namespace

std::vector<RankEstimate> dry_run(const TrainOptions& options, const Notify& notify) {
  const std::filesystem::path& source = options.source;
  const bool sharded = std::filesystem::is_directory(source);
  const ShardHeader first = sharded ? read_shard_header(shard_path(source, 0))
                                    : ShardHeader{DatasetFile(source).summary()};
  const StartingModel start = starting_model(options, first.dataset, notify);
  check_run(options, start.model.architecture, first.dataset, notify);
  if (options.exchange.mode == ExchangeMode::distgnn && first.parts > 1)
    throw InputError(
        "--dry-run cannot size --exchange distgnn, whose clones only running ranks can find; run "
        "one epoch instead");
  if (!sharded) {
    notify("this is for one rank; for more, run 'halognn partition' and give its folder");
    return {estimate_rank(options, start, whole_shard(DatasetFile(source)))};
  }
  std::vector<RankEstimate> estimates;
  for (Count part = 0; part < first.parts; ++part) {
    malloc_trim(0);
    forget_peak_resident_bytes();
    Shard shard = read_shard(shard_path(source, part), DenseFeatures::skipped);
    require_same_partition(source, part, shard.header, first.partition_fingerprint, first.parts);
    estimates.push_back(estimate_rank(options, start, std::move(shard)));
  }
  return estimates;
}

}  // namespace halognn
