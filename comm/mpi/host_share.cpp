#include "comm/mpi/host_share.h"

#include <cmath>

#include "base/byte_size.h"
#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/memory/mapping.h"

namespace halognn {

Demand tightest_limit(Communicator& ranks, std::vector<SharedLimit> limits, double asked) {
  constexpr std::size_t most_limits = 8;
  struct Claim {
    std::uint64_t host;
    double asked;
    std::array<std::optional<std::uint64_t>, most_limits> owners;
  };
  std::ranges::sort(limits, {}, &SharedLimit::amount);
  limits.resize(std::min(limits.size(), most_limits));
  Claim mine{Fingerprint().add(host_name()).value(), asked};
  std::ranges::transform(limits, mine.owners.begin(), &SharedLimit::owner);
  const std::vector<Claim> claims =
      ranks.is_pretending() ? std::vector{mine} : ranks.all_gather(mine);

  Demand tightest{HUGE_VAL, asked, 1};
  for (const SharedLimit& limit : limits) {
    Demand demand{limit.amount};
    for (const Claim& claim : claims) {
      if (claim.host != mine.host || std::ranges::count(claim.owners, limit.owner) == 0) continue;
      demand.asked += claim.asked;
      ++demand.ranks;
    }
    if (demand.amount / demand.asked < tightest.amount / tightest.asked) tightest = demand;
  }
  return tightest;
}

void require_host_memory(Communicator& ranks, double bytes, const std::string& what,
                         const std::string& remedy) {
  const Demand demand = tightest_limit(
      ranks, memory_limits(),
      bytes + static_cast<double>(own_resident_bytes() + Mapping::untouched_bytes()));
  ranks.together([&] {
    if (demand.asked <= demand.amount) return;
    throw InputError("{} would need over {}{}, and the job may use {} there; {}", what,
                     format_bytes(demand.asked),
                     demand.ranks > 1 ? fmt::format(" for the {} ranks on this host", demand.ranks)
                                      : " on this host",
                     format_bytes(demand.amount), remedy);
  });
}

}  // namespace halognn
