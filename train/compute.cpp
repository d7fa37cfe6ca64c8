#include "train/compute.h"

#include <fmt/format.h>
#include <omp.h>

#include "comm/thread_count.h"
#include "device/cpu/cpu_device.h"

namespace halognn {

Compute start_compute(Communicator& ranks, const ComputeOptions& options, const Notify& notify) {
  const ThreadChoice choice = choose_threads(ranks, options.threads);
  omp_set_num_threads(choice.threads);
  Compute compute{.threads = choice.threads};
  ranks.together([&] { compute.device = make_cpu_device(options.kernel); });
  notify(fmt::format("{} rank{} x {} thread{} on {}", ranks.size(), ranks.size() == 1 ? "" : "s",
                     choice.threads, choice.threads == 1 ? "" : "s",
                     compute.device->description()));
  if (!choice.warning.empty()) notify("warning: " + choice.warning);
  return compute;
}

}  // namespace halognn
