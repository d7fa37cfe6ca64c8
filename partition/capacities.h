// How much of the graph each part is meant to hold, relative to the others.
#pragma once

#include <vector>

#include "base/ids.h"

namespace halognn {

// Every rank that partitions has a few numbers for each pair of parts that share an edge.
inline constexpr Count max_parts = 4096;

class Capacities {
 public:
  // Empty `weights` make the parts equal.
  explicit Capacities(Count parts, std::vector<double> weights = {});

  [[nodiscard]] Count parts() const { return std::ssize(weights_); }
  // The smallest part's is 1.
  [[nodiscard]] double weight(Count part) const { return weights_[part]; }
  [[nodiscard]] double largest_weight() const;
  [[nodiscard]] double share(Count part) const { return weights_[part] / total_weight_; }

  // The most of `total` that each part may hold. All get the slack that `imbalance` gives the
  // smallest, since a large part that took as much in proportion would leave it nothing.
  [[nodiscard]] std::vector<Count> limits(Count total, double imbalance) const;

 private:
  std::vector<double> weights_;
  double total_weight_ = 0;
};

// What each part holds so far.
class Loads {
 public:
  // Counts how many of `homes` name each part.
  explicit Loads(const Capacities& capacities, const std::vector<PartId>& homes = {});

  Count& operator[](Count part) { return counts_[part]; }
  Count operator[](Count part) const { return counts_[part]; }

  // What the smallest part would hold if it were as full, after `change`.
  [[nodiscard]] double fullness(Count part, Count change = 0) const {
    return static_cast<double>(counts_[part] + change) / capacities_.weight(part);
  }
  [[nodiscard]] PartId emptiest() const;

 private:
  const Capacities& capacities_;
  std::vector<Count> counts_;
};

}  // namespace halognn
