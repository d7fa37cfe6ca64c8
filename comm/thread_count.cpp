#include "comm/thread_count.h"

#include <fmt/format.h>
#include <hwloc.h>
#include <omp.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "base/machine.h"
#include "comm/mpi_session.h"

namespace halognn {
namespace {

constexpr std::size_t max_cores = 2048;

// Physical cores: a second thread on a core adds nothing to kernels that fill its vector units.
struct Placement {
  HostName host = host_name();
  std::bitset<max_cores> mine;
  Count cores_on_host = 1;
};

Placement find_placement() {
  Placement placement;

  hwloc_topology_t raw = nullptr;
  hwloc_topology_init(&raw);
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology(
      raw, hwloc_topology_destroy);
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> bound(hwloc_bitmap_alloc(),
                                                                        hwloc_bitmap_free);
  // With OMP_PROC_BIND set, only the whole team shows all the cores that the process was given.
#pragma omp parallel
  omp_get_thread_num();
  if (hwloc_topology_load(raw) != 0 ||
      hwloc_get_cpubind(raw, bound.get(), HWLOC_CPUBIND_PROCESS) != 0) {
    throw std::runtime_error("cannot read which cores this process may use");
  }
  const int depth = hwloc_get_type_or_below_depth(raw, HWLOC_OBJ_CORE);
  placement.cores_on_host = std::min<Count>(hwloc_get_nbobjs_by_depth(raw, depth), max_cores);
  for (unsigned core = 0; core < placement.cores_on_host; ++core) {
    placement.mine[core] =
        hwloc_bitmap_intersects(hwloc_get_obj_by_depth(raw, depth, core)->cpuset, bound.get()) != 0;
  }
  return placement;
}

// A container may be allowed less time than its cores could give.
double cores_by_quota() {
  double quota = 0;
  double period = 0;
  std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period;
  return quota > 0 && period > 0 ? std::ceil(quota / period) : HUGE_VAL;
}

}  // namespace

ThreadChoice start_threads(Communicator& ranks, int requested) {
  Placement me;
  ranks.together([&] { me = find_placement(); });
  std::vector<Placement> neighbours = ranks.all_gather(me);
  std::erase_if(neighbours, [&](const Placement& other) { return other.host != me.host; });
  const Count local_ranks = std::ssize(neighbours);

  double share = 0;
  for (Count core = 0; core < me.cores_on_host; ++core) {
    if (!me.mine[core]) continue;
    share += ratio(1, std::ranges::count_if(
                          neighbours, [&](const Placement& other) { return other.mine[core]; }));
  }
  const double quota = cores_by_quota() / static_cast<double>(local_ranks);
  const int cores = static_cast<int>(std::min(share, quota) + 1e-6);

  ThreadChoice choice{.threads = std::max(cores, 1)};
  if (std::getenv("OMP_NUM_THREADS") != nullptr) choice.threads = omp_get_max_threads();
  if (requested > 0) choice.threads = requested;
  choice.threads = std::min(choice.threads, omp_get_thread_limit());
  // A team whose size followed the load would change the order of sums.
  omp_set_dynamic(0);
  omp_set_num_threads(choice.threads);

  const auto possible = static_cast<Count>(std::min(ratio(me.cores_on_host, local_ranks), quota));
  if (MpiSession::started_by_launcher() && me.mine.count() == 1 && possible > 1) {
    choice.warning = fmt::format(
        "each rank is pinned to one core, though there are {0} for each; pass '--map-by "
        "slot:PE={0}' or '--bind-to none' to mpirun",
        possible);
  } else if (choice.threads > std::max(cores, 1)) {
    choice.warning = fmt::format(
        "{} threads share {} core(s), which is slow; lower --threads or OMP_NUM_THREADS",
        choice.threads, std::max(cores, 1));
  }
  return choice;
}

}  // namespace halognn
