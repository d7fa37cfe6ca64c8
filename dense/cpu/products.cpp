#include "dense/cpu/products.h"

#include <oneapi/dnnl/dnnl.h>
#include <array>
#include <bit>
#include <stdexcept>

#include "dense/cpu/block_kernels.h"
#include "dense/cpu/packing.h"
#include "dense/cpu/short_products.h"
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
      NonZeros mask = 0;
      if (matrix.packed) {
        mask = PackedMatrix(matrix).masks(index, {row, row + 1})[0];
      } else {
        const Slab slab = matrix.slab(index);
        find_non_zeros({as_floats(slab, row, row + 1, room.data()), slab.width},
                       matrix.columns_in(index), {&mask, 1});
      }
      non_zeros += std::popcount(mask);
    }
  }
  return ratio(non_zeros, samples * matrix.columns);
}

// The time that the kernels take to skip zeros, where the dense product takes 1. They have a cost
// for each row, and one for each non-zero, which weighs more where it is spread over few vectors.
// So a wide product skips zeros up to about 65% non-zeros with AVX2, and 45% with AVX-512.
class SkippingCosts {
 public:
  SkippingCosts(double density, Count other_width) {
    constexpr Count most_vectors = 8;
    const Count vectors = divide_up(std::min(other_width, slab_columns), vector_lanes());
    product_ = 0.15 + density * (0.8 + ratio(4, std::min(vectors, most_vectors)));
  }

  [[nodiscard]] double product() const { return product_; }
  // The masks must first be transposed.
  [[nodiscard]] double weight_gradient() const { return 0.1 + product_; }

 private:
  double product_;
};

Skip skip_for(const LinearGradientJob& job, const GradientTerm& term, double input_density) {
  constexpr double unpacking = 0.15;
  const SkippingCosts input(input_density, term.output_gradient.columns);
  const SkippingCosts gradient(sampled_density(term.output_gradient), job.input.columns);
  const double back = job.wants_input_gradient() ? 1 : 0;
  // Where the input's zeros are not skipped, a packed input is unpacked, and its gradient packed.
  const double whole_input =
      job.input.packed ? 2 * unpacking * ratio(1, term.output_gradient.slab_count()) : 0;
  const double whole_gradient =
      term.output_gradient.packed ? unpacking * ratio(1, job.input.slab_count()) : 0;
  const std::array<std::pair<double, Skip>, 3> choices{
      {{1 + back + whole_input + whole_gradient, Skip::nothing},
       {input.weight_gradient() + back * (job.relu_scale != 0 ? input.product() : 1) +
            whole_gradient,
        Skip::input_zeros},
       {gradient.weight_gradient() + back * gradient.product() + whole_input,
        Skip::gradient_zeros}}};
  return std::ranges::min(choices).second;
}

// Unpacking an input for just one slab of columns takes longer than skipping its zeros in float32.
bool suits_short_products(const SlabMatrix& input, Count outputs) {
  return input.precision == Precision::mixed && has_short_products() &&
         (!input.packed || outputs > slab_columns);
}

}  // namespace

void linear_cpu(const LinearJob& job) {
  if (suits_short_products(job.terms.front().input, job.outputs())) return linear_short(job);
  std::vector<Skip> skip;
  skip.reserve(job.terms.size());
  for (const LinearTerm& term : job.terms) {
    const SkippingCosts costs(sampled_density(term.input), job.outputs());
    skip.push_back(costs.product() < 1 ? Skip::input_zeros : Skip::nothing);
  }
  linear_tiled(job, skip);
}

void linear_gradient_cpu(const LinearGradientJob& job) {
  if (!job.terms.empty() &&
      suits_short_products(job.input, job.terms.front().output_gradient.columns))
    return linear_gradient_short(job);
  const double input_density = sampled_density(job.input);
  std::vector<Skip> skip;
  skip.reserve(job.terms.size());
  for (const GradientTerm& term : job.terms) skip.push_back(skip_for(job, term, input_density));
  linear_gradient_tiled(job, skip);
}

void multiply_weights(const WeightProduct<std::span<float>>& product) {
  const dnnl_status_t status = dnnl_sgemm(
      product.left_transposed ? 'T' : 'N', product.right_transposed ? 'T' : 'N', product.rows,
      product.columns, product.depth, 1, product.left.data(), product.left_stride(),
      product.right.data(), product.right_stride(), 0, product.result.data(), product.columns);
  if (status != dnnl_success)
    throw std::runtime_error("oneDNN could not multiply; memory may have run out");
}

}  // namespace halognn
