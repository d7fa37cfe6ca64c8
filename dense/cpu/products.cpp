#include "dense/cpu/products.h"

#include <bit>

#include "dense/cpu/block_kernels.h"
#include "dense/cpu/onednn.h"
#include "dense/cpu/zero_skipping.h"

namespace halognn {
namespace {

// Skipping a zero saves its multiplications, but a non-zero costs about twice what it does in
// oneDNN.
constexpr double densest_worth_skipping = 0.4;
constexpr Count sampled_rows = 256;

// Looks at evenly spaced rows, so the answer depends on the values alone.
bool is_mostly_zeros(const SlabMatrix& matrix) {
  const Count samples = std::min(sampled_rows, matrix.rows);
  Count non_zeros = 0;
  for (Count sample = 0; sample < samples; ++sample) {
    for (Count index = 0; index < matrix.slab_count(); ++index) {
      const Slab slab = matrix.slab(index);
      NonZeros mask = 0;
      find_non_zeros({slab.row(sample * matrix.rows / samples), slab.width}, {&mask, 1});
      non_zeros += std::popcount(mask);
    }
  }
  return ratio(non_zeros, samples * matrix.columns) <= densest_worth_skipping;
}

}  // namespace

void linear_cpu(const LinearJob& job) {
  std::ranges::all_of(job.terms, is_mostly_zeros, &LinearTerm::input) ? linear_skipping_zeros(job)
                                                                      : linear_onednn(job);
}

void linear_gradient_cpu(const LinearGradientJob& job) {
  const bool weights_only = job.input_gradient.columns == 0;
  if ((weights_only || job.active_scale != 0) && is_mostly_zeros(job.input)) {
    linear_gradient_skipping_input_zeros(job);
  } else if (weights_only &&
             std::ranges::all_of(job.terms, is_mostly_zeros, &GradientTerm::output_gradient)) {
    linear_gradient_skipping_gradient_zeros(job);
  } else {
    linear_gradient_onednn(job);
  }
}

}  // namespace halognn
