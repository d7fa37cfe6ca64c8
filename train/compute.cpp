#include "train/compute.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/machine.h"
#include "comm/device_link.h"
#include "comm/device_turn.h"
#include "comm/mpi/thread_count.h"

namespace halognn {
namespace {

// Announces each different setup once, in the order of their first ranks.
void announce(const std::vector<RankSetup>& setups, const Notify& notify) {
  for (auto setup = setups.begin(); setup != setups.end(); ++setup) {
    const auto is_alike = [&](const RankSetup& other) {
      return other.device == setup->device && other.threads == setup->threads;
    };
    if (std::any_of(setups.begin(), setup, is_alike)) continue;
    const Count ranks = std::count_if(setup, setups.end(), is_alike);
    notify(fmt::format("{} rank{} x {} thread{} on {}", ranks, ranks == 1 ? "" : "s",
                       setup->threads, setup->threads == 1 ? "" : "s", setup->device));
  }
}

}  // namespace

Compute start_compute(Communicator& ranks, const ComputeOptions& options, const Notify& notify) {
  const ThreadChoice choice = start_threads(ranks, options.threads);
  const DeviceTurn turn = take_device_turn(ranks, options.device);
  Compute compute;
  ranks.together([&] { compute.device = open_device(options.device, turn.turn); });

  const std::vector<int> threads = ranks.all_gather(choice.threads);
  const std::vector<HostName> hosts = ranks.all_gather(host_name());
  const std::string description = compute.device->description();
  for (const auto& text : ranks.gather<char>({description.begin(), description.end()})) {
    const std::size_t rank = compute.setups.size();
    compute.setups.push_back({{text.begin(), text.end()}, threads[rank], hosts[rank].data()});
  }
  announce(compute.setups, notify);
  const std::string link =
      link_devices(ranks, *compute.device, options.device.gpu_exchange, !turn.warning.empty());
  if (!link.empty()) notify(link);
  for (const std::string& warning : {choice.warning, turn.warning}) {
    if (!warning.empty()) notify("warning: " + warning);
  }
  return compute;
}

}  // namespace halognn
