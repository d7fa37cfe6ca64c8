#include "model/inputs/target_scaling.h"

#include <cmath>

namespace halognn {

TargetScaling TargetMoments::scaling() const {
  TargetScaling result{means};
  for (std::size_t at = 0; at < means.size(); ++at)
    result.deviations.push_back(squares[at] > 0 ? std::sqrt(squares[at] / counts[at]) : 1);
  return result;
}

TargetMoments moments_of(Communicator& ranks, const NodeData& examples, Split split) {
  const auto sums_of = [&](auto term) {
    std::vector<double> sums(examples.value_columns);
    for (Count row = 0; row < examples.size(); ++row) {
      for (Count at = 0; at < examples.value_columns && examples.is_in(split, row); ++at) {
        if (const double value = examples.value(row, at); !std::isnan(value))
          sums[at] += term(value, at);
      }
    }
    return ranks.summed(std::move(sums));
  };
  TargetMoments moments{sums_of([](double /*value*/, Count /*target*/) { return 1; }),
                        std::vector<double>(examples.value_columns)};
  std::vector<double>& means = moments.means;
  // The second round corrects the first one's rounding, so that a constant is its own mean.
  for (int round = 0; round < 2; ++round) {
    const auto gaps = sums_of([&](double value, Count target) { return value - means[target]; });
    for (std::size_t at = 0; at < means.size(); ++at)
      means[at] += gaps[at] / std::max(moments.counts[at], 1.0);
  }
  moments.squares =
      sums_of([&](double value, Count target) { return std::pow(value - means[target], 2); });
  return moments;
}

}  // namespace halognn
