// Where a rank's time goes, and what limits a job.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct Costs {
  double seconds = 0;
  double aggregation_seconds = 0;
  double dense_seconds = 0;
  double packing_seconds = 0;
  double wait_seconds = 0;
  Count halo_bytes = 0;

  [[nodiscard]] double busy_seconds() const {
    return aggregation_seconds + dense_seconds + packing_seconds;
  }
  Costs& operator+=(const Costs& other);
  [[nodiscard]] Costs since(const Costs& earlier) const;
};

Costs total_of(const std::vector<Costs>& per_rank);

// The largest cost: "aggregation", "dense", "packing" or waiting. Waiting is "network" if every
// rank shares at least half of it, and otherwise "imbalance", since the rest is for the busiest
// rank.
std::string bottleneck_of(const std::vector<Costs>& per_rank);

// The entries that a rank's training pass makes, and those that it sums over edges.
struct Workload {
  Count dense = 0;
  Count summed = 0;
};

// The rank that is busy for longest in its median epoch. Both figures are multiples of the mean
// over the other ranks.
struct SlowestRank {
  // It is `shard` if the work explains most of the time, and otherwise `speed`, as when the host is
  // slower or is busy with something else.
  enum class Cause { none, shard, speed };

  Count rank = 0;
  double time = 1;
  double work = 1;

  [[nodiscard]] Cause cause() const;
};
inline constexpr std::array slowest_cause_names{"none", "shard", "speed"};

// A job of one rank has none.
std::optional<SlowestRank> slowest_of(const std::vector<Costs>& per_rank,
                                      const std::vector<Workload>& work,
                                      const std::vector<double>& busy_seconds);

// Each rank's vertices a busy second, as a multiple of the slowest rank's, to one decimal place. A
// rank without vertices gets 1.
std::vector<double> relative_speeds(const std::vector<Count>& vertices,
                                    const std::vector<double>& busy_seconds);

}  // namespace halognn
