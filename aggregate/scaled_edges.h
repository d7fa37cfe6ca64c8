// A linear map on rows: the edge u -> v carries destination_scale[v] * weight * source_scale[u].
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "graph/csr.h"

namespace halognn {

inline float scale_at(std::span<const float> factors, Count vertex) {
  return factors.empty() ? 1 : factors[vertex];
}

// A factor for each vertex, shared between the blocks that use it. None stands for ones.
class Scales {
 public:
  Scales() = default;
  explicit Scales(std::vector<float> factors)
      : factors_(std::make_shared<std::vector<float>>(std::move(factors))) {}

  [[nodiscard]] std::span<const float> span() const {
    return factors_ ? *factors_ : std::span<const float>();
  }
  float operator[](Count vertex) const { return scale_at(span(), vertex); }

 private:
  std::shared_ptr<const std::vector<float>> factors_;
};

struct ScaledEdges {
  std::shared_ptr<const Csr> edges;
  Count sources = 0;
  Scales source_scale;
  Scales destination_scale;        // A zero skips the row's edges.
  std::span<const float> weights;  // Empty stands for ones. They live as long as `edges`.
};

}  // namespace halognn
