#include "dense/cpu/onednn.h"

#include <oneapi/dnnl/dnnl.h>

#include <atomic>
#include <stdexcept>

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"
#include "dense/cpu/tile_passes.h"

namespace halognn {
namespace {

constexpr Count gemm_rows = 384;

// Row-major operands with any stride. Inside a parallel region oneDNN keeps to the calling thread.
class Multiplier {
 public:
  struct Operand {
    const float* values;
    Count stride;
    char transposed = 'N';
  };

  // c[m x n] (+)= a[m x k] b[k x n]
  void multiply(Count m, Count n, Count k, Operand a, Operand b, float* c, Count c_stride,
                bool accumulate) {
    const dnnl_status_t status =
        dnnl_sgemm(a.transposed, b.transposed, m, n, k, 1, a.values, a.stride, b.values, b.stride,
                   accumulate ? 1 : 0, c, c_stride);
    if (status != dnnl_success) failed_ = true;
  }
  void check() const {
    if (failed_) throw std::runtime_error("oneDNN could not multiply; memory may have run out");
  }

 private:
  std::atomic<bool> failed_ = false;
};

const float* gather(const SlabMatrix& matrix, Count first, Count end, float* tile) {
  for (Count row = first; row < end; ++row)
    matrix.read_row(row, tile + (row - first) * matrix.columns);
  return tile;
}

// Calls store(block, slab) for a row-major tile that has the matrix's padded width.
template <class Store>
void scatter(float* tile, const SlabMatrix& matrix, Count first, Count end, Store store) {
  const Count stride = matrix.padded_columns();
  for (Count row = 0; row < end - first; ++row)
    std::fill(tile + row * stride + matrix.columns, tile + (row + 1) * stride, 0.0F);
  for (Count index = 0; index < matrix.slab_count(); ++index) {
    const Slab slab = matrix.slab(index);
    store(SlabBlock{slab, first, end, tile + slab.first_column, stride}, index);
  }
}

void add_up_shares(const ThreadMatrices& shares, Count offset, std::span<float> total) {
  constexpr Count values_a_task = 4096;
  share_rows(std::ssize(total), values_a_task, [&](Count first, Count end) {
    std::fill(total.begin() + first, total.begin() + end, 0.0F);
    for (int thread = 0; thread < shares.threads(); ++thread) {
      const float* share = shares.floats_of(thread) + offset;
      for (Count at = first; at < end; ++at) total[at] += share[at];
    }
  });
}

}  // namespace

void multiply_weights(const WeightProduct<std::span<float>>& product) {
  Multiplier multiplier;
  multiplier.multiply(
      product.rows, product.columns, product.depth,
      {product.left.data(), product.left_stride(), product.left_transposed ? 'T' : 'N'},
      {product.right.data(), product.right_stride(), product.right_transposed ? 'T' : 'N'},
      product.result.data(), product.columns, false);
  multiplier.check();
}

void linear_onednn(const LinearJob& job) {
  const SlabMatrix& output = job.output;
  Count widest = 0;
  for (const LinearTerm& term : job.terms) widest = std::max(widest, term.input.columns);
  const PaddedEpilogue epilogue(job.epilogue, output);
  const ThreadMatrices inputs(gemm_rows, widest);
  const ThreadMatrices products(gemm_rows, output.columns);
  Multiplier multiplier;
  share_rows(output.rows, gemm_rows, [&](Count first, Count end) {
    bool accumulate = false;
    for (const auto& [input, weight] : job.terms) {
      multiplier.multiply(end - first, output.columns, input.columns,
                          {gather(input, first, end, inputs.my_floats()), input.columns},
                          {weight.data(), input.columns, 'T'}, products.my_floats(),
                          output.padded_columns(), std::exchange(accumulate, true));
    }
    scatter(products.my_floats(), output, first, end, [&](const SlabBlock& block, Count /*slab*/) {
      store_finished(block, epilogue.get(), output.outgrows_cache());
    });
  });
  multiplier.check();
}

void linear_gradient_onednn(const LinearGradientJob& job) {
  const Count width = job.input.columns;
  Count all_outputs = 0;
  for (const GradientTerm& term : job.terms) all_outputs += term.output_gradient.columns;
  const ThreadMatrices inputs(gemm_rows, width);
  const ThreadMatrices gradients(gemm_rows, all_outputs);
  const ThreadMatrices products(gemm_rows, job.input_gradient.columns);
  const ThreadMatrices shares(all_outputs, width, threads_for(job.input.rows / gemm_rows));
  shares.set_to_zero();
  Multiplier multiplier;
  // The schedule is static, so that each thread's share of a sum repeats.
#pragma omp parallel for schedule(static) num_threads(shares.threads())
  for (Count first = 0; first < job.input.rows; first += gemm_rows) {
    const Count end = std::min(first + gemm_rows, job.input.rows);
    const float* input = gather(job.input, first, end, inputs.my_floats());
    Count offset = 0;
    for (const GradientTerm& term : job.terms) {
      const Count outputs = term.output_gradient.columns;
      const float* gradient = gather(term.output_gradient, first, end, gradients.my_floats());
      multiplier.multiply(outputs, width, end - first, {gradient, outputs, 'T'}, {input, width},
                          shares.my_floats() + offset, width, true);
      if (job.wants_input_gradient()) {
        multiplier.multiply(end - first, width, outputs, {gradient, outputs},
                            {term.weight.data(), width}, products.my_floats(),
                            job.input.padded_columns(), offset > 0);
      }
      offset += outputs * width;
    }
    if (!job.wants_input_gradient()) continue;
    scatter(products.my_floats(), job.input_gradient, first, end,
            [&](const SlabBlock& block, Count slab) {
              store_input_gradient(job, slab, first, end,
                                   products.my_floats() + block.slab.first_column, block.stride);
            });
  }
  multiplier.check();
  Count offset = 0;
  for (const GradientTerm& term : job.terms) {
    add_up_shares(shares, std::exchange(offset, offset + std::ssize(term.weight_gradient)),
                  term.weight_gradient);
  }
}

}  // namespace halognn
