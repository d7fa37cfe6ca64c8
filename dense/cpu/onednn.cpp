#include "dense/cpu/onednn.h"

#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include <atomic>
#include <stdexcept>

#include "dense/cpu/elementwise.h"

namespace halognn {
namespace {

constexpr Count tile_rows = 384;

// A row-major matrix for each thread, allocated outside parallel regions, where it may throw.
class ThreadTiles {
 public:
  ThreadTiles(Count rows, Count columns)
      : size_(rows * columns), values_(size_ * omp_get_max_threads()) {}

  [[nodiscard]] float* of(int thread) { return values_.data() + thread * size_; }
  [[nodiscard]] float* mine() { return of(omp_get_thread_num()); }

 private:
  Count size_;
  std::vector<float> values_;
};

// Inside a parallel region oneDNN keeps to the calling thread.
class Multiplier {
 public:
  // c[m x n] = a[m x k] b[k x n]
  void set(Count m, Count n, Count k, const float* a, const float* b, float* c) {
    note(dnnl_sgemm('N', 'N', m, n, k, 1, a, k, b, n, 0, c, n));
  }
  // c[m x n] += a[k x m]^T b[k x n]
  void add_transposed(Count m, Count n, Count k, const float* a, const float* b, float* c) {
    note(dnnl_sgemm('T', 'N', m, n, k, 1, a, m, b, n, 1, c, n));
  }
  void check() const {
    if (failed_) throw std::runtime_error("oneDNN could not multiply; memory may have run out");
  }

 private:
  void note(dnnl_status_t status) {
    if (status != dnnl_success) failed_ = true;
  }

  std::atomic<bool> failed_ = false;
};

// Copies rows into a row-major tile, and returns the tile's next free column.
float* gather(const SlabMatrix& matrix, Count first, Count end, float* tile, Count stride) {
  for (Count index = 0; index < matrix.slab_count(); ++index) {
    const Slab slab = matrix.slab(index);
    const Count width = std::min(slab.width, matrix.columns - slab.first_column);
    for (Count row = first; row < end; ++row) {
      std::copy_n(slab.row(row), width, tile + (row - first) * stride + slab.first_column);
    }
  }
  return tile + matrix.columns;
}

// [columns of all inputs, padded output columns]
std::vector<float> stacked_transposes(const LinearJob& job) {
  std::vector<float> stacked;
  for (const auto& [input, weight] : job.terms) {
    for (Count in = 0; in < input.columns; ++in) {
      for (Count out = 0; out < job.output.padded_columns(); ++out) {
        stacked.push_back(out < job.output.columns ? weight[out * input.columns + in] : 0);
      }
    }
  }
  return stacked;
}

// [columns of all output gradients, padded input columns]
std::vector<float> stacked_weights(const LinearGradientJob& job) {
  std::vector<float> stacked;
  for (const GradientTerm& term : job.terms) {
    for (Count out = 0; out < term.output_gradient.columns; ++out) {
      const auto row = term.weight.subspan(out * job.input.columns, job.input.columns);
      stacked.insert(stacked.end(), row.begin(), row.end());
      stacked.resize(round_up(std::ssize(stacked), line_columns));
    }
  }
  return stacked;
}

void store_input_gradient(const LinearGradientJob& job, Count first, Count end, const float* tile) {
  for (Count index = 0; index < job.input.slab_count(); ++index) {
    const Slab slab = job.input_gradient.slab(index);
    const SlabBlock block{slab, first, end, tile + slab.first_column, job.input.padded_columns()};
    if (job.active_scale != 0) {
      store_masked(block, job.input.slab(index), job.active_scale);
      continue;
    }
    for (Count row = first; row < end; ++row) {
      std::copy_n(block.values + (row - first) * block.stride, slab.width, slab.row(row));
    }
  }
}

void add_up_weight_gradients(const LinearGradientJob& job, ThreadTiles& subtotals) {
  Count stacked_row = 0;
  for (const GradientTerm& term : job.terms) {
    std::ranges::fill(term.weight_gradient, 0.0F);
    for (Count out = 0; out < term.output_gradient.columns; ++out, ++stacked_row) {
      float* total = &term.weight_gradient[out * job.input.columns];
      for (int thread = 0; thread < omp_get_max_threads(); ++thread) {
        const float* subtotal = subtotals.of(thread) + stacked_row * job.input.padded_columns();
        std::transform(total, total + job.input.columns, subtotal, total, std::plus());
      }
    }
  }
}

}  // namespace

void linear_onednn(const LinearJob& job) {
  const SlabMatrix& output = job.output;
  const Count width = output.padded_columns();
  const std::vector<float> weights = stacked_transposes(job);
  const Count depth = std::ssize(weights) / width;
  const std::vector<float> bias = padded_bias(job.epilogue, output);
  const Epilogue epilogue{bias, job.epilogue.activation, job.epilogue.dataset_rows};
  ThreadTiles inputs(tile_rows, depth);
  ThreadTiles products(tile_rows, width);
  Multiplier multiplier;
#pragma omp parallel for schedule(dynamic)
  for (Count first = 0; first < output.rows; first += tile_rows) {
    const Count end = std::min(first + tile_rows, output.rows);
    float* next = inputs.mine();
    for (const LinearTerm& term : job.terms) next = gather(term.input, first, end, next, depth);
    multiplier.set(end - first, width, depth, inputs.mine(), weights.data(), products.mine());
    for (Count index = 0; index < output.slab_count(); ++index) {
      const Slab slab = output.slab(index);
      store_finished({slab, first, end, products.mine() + slab.first_column, width}, epilogue);
    }
  }
  multiplier.check();
}

void linear_gradient_onednn(const LinearGradientJob& job) {
  const Count width = job.input.padded_columns();
  const std::vector<float> weights = stacked_weights(job);
  const Count depth = std::ssize(weights) / width;
  const bool wants_input_gradient = job.input_gradient.columns > 0;
  ThreadTiles inputs(tile_rows, width);
  ThreadTiles gradients(tile_rows, depth);
  ThreadTiles products(wants_input_gradient ? tile_rows : 0, width);
  ThreadTiles subtotals(depth, width);
  Multiplier multiplier;
#pragma omp parallel for schedule(static)
  for (Count first = 0; first < job.input.rows; first += tile_rows) {
    const Count end = std::min(first + tile_rows, job.input.rows);
    gather(job.input, first, end, inputs.mine(), width);
    float* next = gradients.mine();
    for (const GradientTerm& term : job.terms) {
      next = gather(term.output_gradient, first, end, next, depth);
    }
    multiplier.add_transposed(depth, width, end - first, gradients.mine(), inputs.mine(),
                              subtotals.mine());
    if (!wants_input_gradient) continue;
    multiplier.set(end - first, width, depth, gradients.mine(), weights.data(), products.mine());
    store_input_gradient(job, first, end, products.mine());
  }
  multiplier.check();
  add_up_weight_gradients(job, subtotals);
}

}  // namespace halognn
