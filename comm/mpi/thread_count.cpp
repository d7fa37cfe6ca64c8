#include "comm/mpi/thread_count.h"

#include <fmt/format.h>
#include <hwloc.h>
#include <omp.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstdlib>

#include "base/machine.h"
#include "comm/mpi/default_pin.h"
#include "comm/mpi/host_share.h"
#include "comm/mpi/launch.h"

namespace halognn {
namespace {

constexpr std::size_t max_cores = 2048;
// Physical cores: a second thread on a core adds nothing to kernels that fill its vector units.
using Cores = std::bitset<max_cores>;

class HostCores {
 public:
  HostCores() {
    hwloc_topology_t raw = nullptr;
    hwloc_topology_init(&raw);
    topology_.reset(raw);
    // Otherwise each cpuset would number its own cores from 0.
    hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    require(hwloc_topology_load(raw));
    depth_ = hwloc_get_type_or_below_depth(raw, HWLOC_OBJ_CORE);
  }

  [[nodiscard]] Cores allowed() const {
    return cores_in(hwloc_topology_get_allowed_cpuset(topology_.get()));
  }

  [[nodiscard]] Cores bound() const {
    // With OMP_PROC_BIND set, only the whole team shows all the cores that the process was given.
#pragma omp parallel
    omp_get_thread_num();
    const Processors mine(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    require(hwloc_get_cpubind(topology_.get(), mine.get(), HWLOC_CPUBIND_PROCESS));
    return cores_in(mine.get());
  }

  // The launcher has the cores that the job was given. Each rank takes a stretch of them, which
  // keeps it near its memory.
  void widen(const DefaultPin& pin) const {
    const Processors given(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    if (hwloc_get_proc_cpubind(topology_.get(), pin.launcher, given.get(), 0) != 0) return;
    const Cores cores = cores_in(given.get());
    const auto count = narrow<Count>(cores.count());
    if (count <= pin.local_ranks) return;
    Count seen = 0;
    for (unsigned core = 0; core < max_cores; ++core) {
      if (cores[core] && seen++ * pin.local_ranks / count != pin.local_rank)
        hwloc_bitmap_andnot(given.get(), given.get(), processors_of(core));
    }
    hwloc_set_cpubind(topology_.get(), given.get(), HWLOC_CPUBIND_PROCESS);
  }

 private:
  using Processors = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

  static void require(int status) {
    if (status != 0) throw std::runtime_error("cannot read which cores this process may use");
  }

  [[nodiscard]] hwloc_const_cpuset_t processors_of(unsigned core) const {
    return hwloc_get_obj_by_depth(topology_.get(), depth_, core)->cpuset;
  }

  [[nodiscard]] Cores cores_in(hwloc_const_cpuset_t processors) const {
    Cores cores;
    const unsigned count = hwloc_get_nbobjs_by_depth(topology_.get(), depth_);
    for (unsigned core = 0; core < count && core < max_cores; ++core)
      cores[core] = hwloc_bitmap_intersects(processors_of(core), processors) != 0;
    return cores;
  }

  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology_{nullptr,
                                                                        hwloc_topology_destroy};
  int depth_ = 0;
};

struct Placement {
  HostName host = host_name();
  Cores bound;
  Cores allowed;
};

// Each of the cores counts by the share of it that falls to one rank.
double share_of(Cores Placement::*cores, const Placement& me,
                const std::vector<Placement>& neighbours) {
  double share = 0;
  for (std::size_t core = 0; core < max_cores; ++core) {
    if (!(me.*cores)[core]) continue;
    share += ratio(1, std::ranges::count_if(neighbours, [&](const Placement& other) {
                     return (other.*cores)[core];
                   }));
  }
  return share;
}

// Collective. A container may be allowed less time than its cores could give.
double cores_by_quota(Communicator& ranks) {
  const Demand quota = tightest_limit(ranks, GroupLimits().cores, 1);
  return std::ceil(quota.amount) / quota.asked;
}

std::string pinned_warning(int possible) {
  const std::string pinned =
      fmt::format("each rank is pinned to one core, though there are {} for each", possible);
  if (find_launch().by == Launch::By::srun)
    return fmt::format("{}; pass '--cpus-per-task {}' to srun", pinned, possible);
  return fmt::format("{}; pass '--map-by slot:PE={}' or '--bind-to none' to mpirun", pinned,
                     possible);
}

}  // namespace

ThreadChoice start_threads(Communicator& ranks, int requested) {
  const std::optional<DefaultPin> pin = find_default_pin(ranks);
  Placement me;
  ranks.together([&] {
    const HostCores host;
    if (pin && host.bound().count() == 1) host.widen(*pin);
    me = {.bound = host.bound(), .allowed = host.allowed()};
  });
  std::vector<Placement> neighbours = ranks.all_gather(me);
  std::erase_if(neighbours, [&](const Placement& other) { return other.host != me.host; });
  const double quota = cores_by_quota(ranks);
  const auto whole_cores = [&](Cores Placement::*cores) {
    return std::max(1, static_cast<int>(std::min(share_of(cores, me, neighbours), quota) + 1e-6));
  };
  const int cores = whole_cores(&Placement::bound);

  ThreadChoice choice{.threads = cores};
  if (std::getenv("OMP_NUM_THREADS") != nullptr) choice.threads = omp_get_max_threads();
  if (requested > 0) choice.threads = requested;
  choice.threads = std::min(choice.threads, omp_get_thread_limit());
  // A team whose size followed the load would change the order of sums.
  omp_set_dynamic(0);
  omp_set_num_threads(choice.threads);

  const int possible = whole_cores(&Placement::allowed);
  if (find_launch().by != Launch::By::user && !pin && me.bound.count() == 1 && possible > 1) {
    choice.warning = pinned_warning(possible);
  } else if (choice.threads > cores) {
    choice.warning = fmt::format(
        "{} threads share {} core(s), which is slow; lower --threads or OMP_NUM_THREADS",
        choice.threads, cores);
  }
  return choice;
}

}  // namespace halognn
