#include "partition/capacities.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace halognn {
namespace {

constexpr double widest_capacity_ratio = 10'000;

}  // namespace

Capacities::Capacities(Count parts, std::vector<double> weights) : weights_(std::move(weights)) {
  if (parts < 1 || parts > max_parts) {
    throw InputError("{} parts is out of range; use 1 to {}", parts, max_parts);
  }
  if (weights_.empty()) weights_.assign(parts, 1);
  if (std::ssize(weights_) != parts) {
    throw InputError("there are {} capacities for {} parts; give one for each", weights_.size(),
                     parts);
  }
  const double smallest = *std::min_element(weights_.begin(), weights_.end());
  if (!(smallest > 0 && largest_weight() <= widest_capacity_ratio * smallest)) {
    throw InputError(
        "the capacities range from {} to {}; keep them above 0, and within a factor of {}",
        smallest, largest_weight(), widest_capacity_ratio);
  }
  for (double& weight : weights_) total_weight_ += weight /= smallest;
}

double Capacities::largest_weight() const {
  return *std::max_element(weights_.begin(), weights_.end());
}

std::vector<Count> Capacities::limits(Count total, double imbalance) const {
  const double unit = static_cast<double>(total) / total_weight_;
  std::vector<Count> most;
  most.reserve(weights_.size());
  for (const double weight : weights_) {
    most.push_back(
        static_cast<Count>(std::max(std::ceil(weight * unit), (weight - 1 + imbalance) * unit)));
  }
  return most;
}

Loads::Loads(const Capacities& capacities, const std::vector<PartId>& homes)
    : capacities_(capacities), counts_(capacities.parts()) {
  for (const PartId home : homes) ++counts_[home];
}

PartId Loads::emptiest() const {
  Count best = 0;
  for (Count part = 1; part < capacities_.parts(); ++part) {
    if (fullness(part) < fullness(best)) best = part;
  }
  return narrow<PartId>(best);
}

}  // namespace halognn
