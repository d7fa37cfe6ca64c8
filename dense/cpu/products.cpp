#include "dense/cpu/products.h"

#include <array>
#include <bit>

#include "dense/cpu/block_kernels.h"
#include "dense/cpu/onednn.h"
#include "dense/cpu/tile_passes.h"
#include "dense/cpu/tiled_products.h"

namespace halognn {
namespace {

// Looks at evenly spaced rows, so the answer depends on the values alone.
double sampled_density(const SlabMatrix& matrix) {
  constexpr Count sampled_rows = 256;
  const Count samples = std::min(sampled_rows, matrix.rows);
  Count non_zeros = 0;
#pragma omp parallel for reduction(+ : non_zeros) if (matrix.rows > tile_rows)
  for (Count sample = 0; sample < samples; ++sample) {
    const Count row = sample * matrix.rows / samples;
    for (Count index = 0; index < matrix.slab_count(); ++index) {
      alignas(64) std::array<float, slab_columns> room;
      const Slab slab = matrix.slab(index);
      NonZeros mask = 0;
      find_non_zeros({as_floats(slab, row, row + 1, room.data()), slab.width}, {&mask, 1});
      non_zeros += std::popcount(mask);
    }
  }
  return ratio(non_zeros, samples * matrix.columns);
}

// Where the two kernels take the same time. Skipping has a cost for each non-zero, which a wide
// product spreads over more columns.
bool is_worth_skipping(double density, Count other_width) {
  return density <= (other_width > 32 ? 0.6 : other_width > 16 ? 0.45 : 0.3);
}

bool is_dense(const std::vector<Skip>& skip) {
  return std::ranges::count(skip, Skip::nothing) == std::ssize(skip);
}

// Ours is the faster on AVX2, for which it is tuned. Elsewhere oneDNN has the better claim.
bool suits_onednn(Count inputs, Count outputs) {
  return !has_eight_lanes() && std::min(inputs, outputs) >= slab_columns;
}

}  // namespace

void linear_cpu(const LinearJob& job) {
  std::vector<Skip> skip;
  skip.reserve(job.terms.size());
  for (const LinearTerm& term : job.terms)
    skip.push_back(is_worth_skipping(sampled_density(term.input), job.output.columns)
                       ? Skip::input_zeros
                       : Skip::nothing);
  is_dense(skip) && suits_onednn(job.terms.front().input.columns, job.output.columns)
      ? linear_onednn(job)
      : linear_tiled(job, skip);
}

void linear_gradient_cpu(const LinearGradientJob& job) {
  const double input_density = sampled_density(job.input);
  std::vector<Skip> skip;
  for (const GradientTerm& term : job.terms) {
    const double density = sampled_density(term.output_gradient);
    const bool by_input = is_worth_skipping(input_density, term.output_gradient.columns);
    // At equal densities the gradient's zeros are the cheaper to skip, since they need no dot
    // products.
    const bool by_gradient = is_worth_skipping(density, job.input.columns) &&
                             (!by_input || density < 1.2 * input_density);
    skip.push_back(by_gradient ? Skip::gradient_zeros
                   : by_input  ? Skip::input_zeros
                               : Skip::nothing);
  }
  is_dense(skip) && suits_onednn(job.input.columns, job.terms.front().output_gradient.columns)
      ? linear_gradient_onednn(job)
      : linear_gradient_tiled(job, skip);
}

}  // namespace halognn
