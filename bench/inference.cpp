#include "bench/inference.h"

#include "base/error.h"
#include "bench/tenant.h"
#include "model/inputs/compatibility.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

std::vector<Count> round_sizes(std::vector<Count> asked, Count ranks) {
  for (const Count tenants : asked) {
    if (tenants > ranks)
      throw InputError(
          "--tenants {} needs as many ranks, and the job has {}; run it under 'mpirun -np {}'",
          tenants, ranks, tenants);
  }
  if (!asked.empty()) return asked;
  for (Count tenants = 1; tenants < ranks; tenants *= 2) asked.push_back(tenants);
  asked.push_back(ranks);
  return asked;
}

// Runs `step` on ranks [first, end), which start together. The others sleep.
void on_ranks(Communicator& ranks, Count first, Count end, const std::function<void()>& step) {
  std::exception_ptr failure;
  try {
    if (ranks.rank() >= first && ranks.rank() < end) step();
  } catch (...) {
    failure = std::current_exception();
  }
  ranks.idle_barrier();
  ranks.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

TenantTimes time_round(Communicator& ranks, Count first, Count end, Tenant& tenant,
                       const Expected& expected, double seconds) {
  TenantTimes times;
  on_ranks(ranks, first, end, [&] { times = tenant.infer_for(seconds, expected); });
  on_ranks(ranks, first, end, [&] { tenant.time_transfers(times); });
  return times;
}

}  // namespace

std::optional<std::pair<Count, double>> InferenceReport::first_wrong() const {
  for (Count rank = 0; rank < std::ssize(tenants); ++rank) {
    double error = tenants[rank].alone.error;
    for (const std::vector<TenantTimes>& round : rounds) {
      if (rank < std::ssize(round)) error = std::max(error, round[rank].error);
    }
    if (error > tenants[rank].tolerance) return std::pair(rank, error);
  }
  return std::nullopt;
}

InferenceReport bench_inference(Communicator& ranks, const InferenceOptions& options,
                                const Notify& notify) {
  InferenceReport report;
  std::vector<Count> sizes;
  ranks.on_root([&] {
    sizes = round_sizes(options.tenants, ranks.size());
    if (std::filesystem::is_directory(options.dataset))
      throw InputError("{} is a folder, and each tenant takes the whole graph; give the dataset",
                       options.dataset.string());
    const DatasetSummary dataset = DatasetFile(options.dataset).summary();
    require_fitting_data(read_model_of(options.run), dataset, options.dataset, false, notify);
    report = {dataset.nodes, dataset.edges};
  });
  sizes = ranks.broadcast(sizes);
  const double seconds = ranks.all_gather(options.seconds)[0];
  ComputeOptions apart = options.compute;
  apart.device.gpu_exchange = GpuExchange::host;  // Tenants exchange nothing.
  Compute compute = start_compute(ranks, apart, notify);
  report.setups = compute.setups;
  const std::unique_ptr<Communicator> alone = ranks.split(narrow<int>(ranks.rank()));

  Expected expected;
  on_ranks(ranks, 0, 1, [&] { expected = Tenant(open_device({}, 0), *alone, options).outputs(); });
  expected = {ranks.broadcast(std::move(expected.logits)),
              ranks.broadcast(std::move(expected.scores))};

  std::unique_ptr<Tenant> tenant;
  for (Count rank = 0; rank < ranks.size(); ++rank) {
    on_ranks(ranks, rank, rank + 1, [&] {
      tenant = std::make_unique<Tenant>(std::move(compute.device), *alone, options);
    });
  }
  TenantFacts facts = tenant->facts();
  for (Count rank = 0; rank < ranks.size(); ++rank) {
    notify(fmt::format("timing tenant {} alone", rank));
    const TenantTimes times = time_round(ranks, rank, rank + 1, *tenant, expected, seconds);
    if (rank == ranks.rank()) facts.alone = times;
  }
  report.tenants = ranks.all_gather(facts);
  for (const Count size : sizes) {
    if (size > 1) notify(fmt::format("timing {} tenants at once", size));
    report.rounds.push_back(ranks.all_gather(
        size == 1 ? facts.alone : time_round(ranks, 0, size, *tenant, expected, seconds)));
    report.rounds.back().resize(size);
  }
  return report;
}

}  // namespace halognn
