#include "train/costs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace halognn {

Costs& Costs::operator+=(const Costs& other) {
  seconds += other.seconds;
  aggregation_seconds += other.aggregation_seconds;
  dense_seconds += other.dense_seconds;
  packing_seconds += other.packing_seconds;
  wait_seconds += other.wait_seconds;
  halo_bytes += other.halo_bytes;
  return *this;
}

Costs Costs::since(const Costs& earlier) const {
  Costs spent{seconds - earlier.seconds,
              aggregation_seconds - earlier.aggregation_seconds,
              dense_seconds - earlier.dense_seconds,
              packing_seconds - earlier.packing_seconds,
              wait_seconds - earlier.wait_seconds,
              halo_bytes - earlier.halo_bytes};
  // A host that waits while its device works has lost nothing.
  spent.wait_seconds =
      std::min(spent.wait_seconds, std::max(spent.seconds - spent.busy_seconds(), 0.0));
  return spent;
}

Costs total_of(const std::vector<Costs>& per_rank) {
  Costs total;
  for (const Costs& rank : per_rank) total += rank;
  return total;
}

std::string bottleneck_of(const std::vector<Costs>& per_rank) {
  const Costs total = total_of(per_rank);
  const double shared_wait = std::ranges::min(per_rank, {}, &Costs::wait_seconds).wait_seconds *
                             static_cast<double>(per_rank.size());
  using Share = std::pair<double, const char*>;
  const Share waiting{total.wait_seconds,
                      2 * shared_wait >= total.wait_seconds ? "network" : "imbalance"};
  const std::array shares{Share{total.aggregation_seconds, "aggregation"},
                          Share{total.dense_seconds, "dense"},
                          Share{total.packing_seconds, "packing"}, waiting};
  return std::ranges::max(shares, {}, &Share::first).second;
}

SlowestRank::Cause SlowestRank::cause() const {
  // Like ranks differ by less than this, through noise and their shards' shapes.
  constexpr double notable_ratio = 1.25;
  if (time < notable_ratio) return Cause::none;
  return work >= time / work ? Cause::shard : Cause::speed;
}

std::optional<SlowestRank> slowest_of(const std::vector<Costs>& per_rank,
                                      const std::vector<Workload>& work,
                                      const std::vector<double>& busy_seconds) {
  if (per_rank.size() < 2) return std::nullopt;
  const Count rank = std::ranges::max_element(busy_seconds) - busy_seconds.begin();
  const auto over_the_others = [&](const std::vector<double>& values) {
    constexpr double largest_ratio = 1000;  // The others may be empty.
    const double others = (std::reduce(values.begin(), values.end()) - values[rank]) /
                          static_cast<double>(values.size() - 1);
    return values[rank] > 0 ? values[rank] / std::max(others, values[rank] / largest_ratio)
                            : 1 / largest_ratio;
  };
  // What each rank would take at the job's mean rates.
  const Costs total = total_of(per_rank);
  Workload all;
  for (const Workload& own : work) all = {all.dense + own.dense, all.summed + own.summed};
  std::vector<double> expected;
  expected.reserve(work.size());
  for (const Workload& own : work)
    expected.push_back(total.dense_seconds * ratio(own.dense, all.dense) +
                       total.aggregation_seconds * ratio(own.summed, all.summed));
  return SlowestRank{rank, over_the_others(busy_seconds), over_the_others(expected)};
}

std::vector<double> relative_speeds(const std::vector<Count>& vertices,
                                    const std::vector<double>& busy_seconds) {
  std::vector<double> speeds;
  double slowest = HUGE_VAL;
  for (std::size_t rank = 0; rank < vertices.size(); ++rank) {
    speeds.push_back(
        busy_seconds[rank] > 0 ? static_cast<double>(vertices[rank]) / busy_seconds[rank] : 0);
    if (speeds.back() > 0) slowest = std::min(slowest, speeds.back());
  }
  for (double& speed : speeds) speed = std::max(1.0, std::round(10 * speed / slowest) / 10);
  return speeds;
}

}  // namespace halognn
