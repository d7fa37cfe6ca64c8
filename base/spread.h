// The mean of a few results, and how far they scatter.
#pragma once

#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

namespace halognn {

struct Spread {
  std::optional<double> mean;
  std::optional<double> deviation;  // The sample's, which needs two values.
};

inline Spread spread_of(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() == 1) return {mean};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

}  // namespace halognn
