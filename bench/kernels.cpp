#include "bench/kernels.h"

#include "base/error.h"
#include "base/files/pending_output.h"
#include "bench/kernel_times.h"
#include "bench/machine_peaks.h"
#include "bench/metered_device.h"
#include "datasets/generator.h"
#include "model/inputs/edge_use.h"
#include "model/local_weights.h"
#include "partition/whole_shard.h"
#include "train/starting_model.h"

namespace halognn {
namespace {

Csr in_given_order(const DatasetFile& file) {
  Graph graph = file.read_graph();
  return {std::move(graph.offsets), {graph.entries.begin(), graph.entries.end()}};
}

std::vector<Measurement> time_epochs(MeteredDevice& device, Run& run, int repeats) {
  Count epoch = 0;
  const auto run_epoch = [&] {
    run.find_gradients(++epoch);
    run.step(epoch);
    return device.take();
  };
  run_epoch();
  std::vector<std::vector<Measurement>> timed(repeats);
  for (auto& operations : timed) operations = run_epoch();
  device.count_work(true);
  std::vector<Measurement> counted = run_epoch();
  for (std::size_t at = 0; at < counted.size(); ++at) {
    std::vector<double> seconds(repeats);
    for (int repeat = 0; repeat < repeats; ++repeat) seconds[repeat] = timed[repeat].at(at).seconds;
    counted[at].seconds = median_of(std::move(seconds));
  }
  return counted;
}

}  // namespace

KernelReport bench_kernels(Communicator& ranks, const KernelBenchOptions& options,
                           const Notify& notify) {
  ranks.together([&] {
    if (ranks.size() == 1 && options.compute.device.kind == DeviceKind::cpu) return;
    throw InputError(
        "'bench kernels' measures the CPU of one process; run it without mpirun and --device");
  });
  Compute compute = start_compute(ranks, options.compute, notify);
  const ScratchFolder scratch(std::filesystem::temp_directory_path());
  const auto path = options.dataset.empty() ? scratch.path() / "arxiv.h5" : options.dataset;
  if (options.dataset.empty()) {
    notify("no dataset was given, so this is a synthetic stand-in for arxiv");
    write_dataset(path, generate_dataset(known_shapes().at("arxiv"), 0));
  }
  const DatasetFile file(path);
  Architecture architecture = options.architecture;
  architecture.decoder.kind = usual_decoder(file.summary().task);
  if (!architecture.decoder) architecture.layers.back().width = 0;
  architecture = fitted_architecture(architecture, file.summary(), path);
  check_edge_use(architecture, file.summary(), path, notify);
  KernelReport report{compute.setups.at(0), file.summary(), architecture.outputs_of(0),
                      measure_peaks()};
  {  // The run comes first, since it refuses a model that is too large.
    MeteredDevice device(std::move(compute.device));
    PlacedGraph graph(device, ranks, whole_shard(file), use_by(architecture, ExchangeOptions{}));
    Run run(graph, architecture, {.regularisation = options.regularisation, .evaluates = false});
    run.set_weights(initial_weights(architecture, 0, run.graph().dataset_rows()));
    report.epoch = time_epochs(device, run, options.repeats);
  }
  const Csr ordered = whole_shard(file).topology.edges.owned_to_owned;
  const Csr given = in_given_order(file);
  report.aggregations = time_aggregations(ordered, given, report.width, options.repeats);
  if (options.ablate) {
    const auto more = time_ablations(ordered, given, report.width, options.repeats);
    report.aggregations.insert(report.aggregations.end(), more.begin(), more.end());
  }
  report.products = time_products(ordered.rows(), report.width, options.repeats);
  return report;
}

}  // namespace halognn
