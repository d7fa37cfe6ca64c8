#include "train/compute.h"

#include <fmt/format.h>

#include <algorithm>

#include "comm/host_turn.h"
#include "comm/thread_count.h"

namespace halognn {
namespace {

// A line for each different setup, in the order of their first ranks.
void announce(const std::vector<RankSetup>& setups, const Notify& notify) {
  for (auto setup = setups.begin(); setup != setups.end(); ++setup) {
    if (std::find(setups.begin(), setup, *setup) != setup) continue;
    const Count ranks = std::count(setup, setups.end(), *setup);
    notify(fmt::format("{} rank{} x {} thread{} on {}", ranks, ranks == 1 ? "" : "s",
                       setup->threads, setup->threads == 1 ? "" : "s", setup->device));
  }
}

}  // namespace

Compute start_compute(Communicator& ranks, const ComputeOptions& options, const Notify& notify) {
  const ThreadChoice choice = start_threads(ranks, options.threads);
  const Count turn = turn_on_host(ranks, name_of(options.device.kind));
  Compute compute;
  ranks.together([&] { compute.device = open_device(options.device, turn); });

  const std::vector<int> threads = ranks.all_gather(choice.threads);
  const std::string description = compute.device->description();
  for (const auto& text : ranks.gather<char>({description.begin(), description.end()})) {
    compute.setups.push_back({{text.begin(), text.end()}, threads[compute.setups.size()]});
  }
  announce(compute.setups, notify);
  if (!choice.warning.empty()) notify("warning: " + choice.warning);
  return compute;
}

}  // namespace halognn
