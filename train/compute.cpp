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

Setting threads_setting(int& threads) {
  constexpr Count max_threads = 2048;
  return {
      "threads", field::whole(threads, 1, max_threads),
      "Threads of each rank (default: one for each of its cores)\n"
      "Ranks that share cores divide them, within the job's CPU quota. `OMP_NUM_THREADS` counts "
      "if this flag is absent.",
      Scope::local};
}

Settings ComputeOptions::settings() {
  using namespace field;
  const std::string served = "if the device is remote, give it to 'halognn serve'";
  return grouped(
      "Devices",
      {{"device", choice(device.kind, device_names),
        "Where this rank computes\n"
        "The ranks of one job may differ. `remote` uses the device of a rank that runs `halognn "
        "serve`.",
        Scope::local},
       {"kernel", one_of(device.kernel, kernel_names()),
        "The CPU's way to sum over neighbours\n"
        "`auto` is `simd`, the fastest. `xsmm` uses libxsmm as DistGNN does, if the build has it. "
        "`reference` is serial and slow.",
        Scope::local, Condition{"device", "cpu", served}},
       {"precision", choice(device.precision, precision_names),
        "mixed stores features and activations in 16 bits, to save time and memory\n"
        "They keep about two decimal digits, as bfloat16. Sums, weights and Adam stay float32. "
        "Products use bfloat16 where the processor can. A GPU needs compute capability 8.0, and "
        "the `xsmm` and `cusparse` kernels refuse it.",
        Scope::kept, Condition{"device", "remote", served, "fp32", true}},
       {"gpu-math", choice(device.gpu_math, gpu_math_names),
        "fast multiplies on tensor cores, with the factors rounded to TF32\n"
        "TF32 has 10 bits of fraction. `reproducible` multiplies in float32, as a CPU does.",
        Scope::local, Condition{"device", "cuda", served}},
       {"gpu-kernel", choice(device.gpu_kernel, gpu_kernel_names),
        "The GPU's way to sum over neighbours\n"
        "`auto` adds in a fixed order, so a run repeats to the byte on the same GPU and libraries. "
        "`cusparse` is a yardstick, whose sums vary from run to run.",
        Scope::local, Condition{"device", "cuda", served}},
       {"gpu-exchange", choice(device.gpu_exchange, gpu_exchange_names),
        "How rows pass between GPUs\n"
        "`nccl` sends them from GPU to GPU, and `host` through host memory and MPI. `auto` takes "
        "NCCL if every rank has a GPU of its own and can open `libnccl.so.2`, of version 2.7 or "
        "later. Delayed rows and the negatives of links always pass through the host.",
        Scope::local, Condition{"device", "cuda"}},
       threads_setting(threads)});
}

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
