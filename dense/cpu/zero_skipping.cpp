#include "dense/cpu/zero_skipping.h"

#include <omp.h>

#include <array>

#include "base/owned_matrix.h"
#include "dense/cpu/block_kernels.h"
#include "dense/cpu/elementwise.h"

namespace halognn {
namespace {

// With 256 columns, a tile and the weights fit half a megabyte of L2 cache.
constexpr Count sparse_tile_rows = 128;
constexpr Count mask_bits = 64;

// The non-zeros of some rows of one slab.
class TileMasks {
 public:
  TileMasks(const Slab& slab, Count first_row, Count end_row)
      : slab_(slab), first_row_(first_row), rows_(end_row - first_row) {
    find_non_zeros({slab.row(first_row), slab.width}, std::span(masks_).first(rows_));
  }

  [[nodiscard]] SparseBlock by_row() const {
    return {std::span(masks_).first(rows_), slab_.row(first_row_), slab_.width, 1};
  }

  // Calls visit(first row, block of columns) for each run of 64 rows.
  template <class Visit>
  void by_column(Count columns, Visit visit) const {
    for (Count first = 0; first < rows_; first += mask_bits) {
      std::array<NonZeros, mask_bits> bits{};
      std::copy_n(&masks_[first], mask_bits, bits.begin());
      transpose(bits);
      visit(first_row_ + first, SparseBlock{std::span(bits).first(columns),
                                            slab_.row(first_row_ + first), 1, slab_.width});
    }
  }

 private:
  // Swaps the off-diagonal quarters of ever smaller squares.
  static void transpose(std::array<NonZeros, mask_bits>& bits) {
    NonZeros low_halves = 0xffffffffU;
    for (Count half = mask_bits / 2; half > 0; half /= 2, low_halves ^= low_halves << half) {
      for (Count square = 0; square < mask_bits; square += 2 * half) {
        for (Count row = square; row < square + half; ++row) {
          const NonZeros differing = ((bits[row] >> half) ^ bits[row + half]) & low_halves;
          bits[row] ^= differing << half;
          bits[row + half] ^= differing;
        }
      }
    }
  }

  Slab slab_;
  Count first_row_;
  Count rows_;
  std::array<NonZeros, sparse_tile_rows> masks_{};
};

// sparse^T * dense, of which each thread holds the share of its own rows.
class TransposedProduct {
 public:
  TransposedProduct(const SlabMatrix& sparse, const SlabMatrix& dense)
      : sparse_(sparse), dense_(dense) {
    for (int thread = 0; thread < omp_get_max_threads(); ++thread)
      shares_.emplace_back(sparse.columns, dense.columns);
  }

  void add(const TileMasks& masks, Count sparse_slab) const {
    const SlabMatrix& share = shares_[omp_get_thread_num()].view();
    const Count first_column = sparse_slab * slab_columns;
    masks.by_column(std::min(slab_columns, sparse_.columns - first_column),
                    [&](Count first_row, const SparseBlock& block) {
                      for (Count index = 0; index < dense_.slab_count(); ++index) {
                        const Slab slab = dense_.slab(index);
                        add_weighted_rows(block, {slab.row(first_row), slab.width},
                                          share.slab(index).row(first_column), true);
                      }
                    });
  }

  // Entry (i, j) goes to total[i * sparse_step + j * dense_step].
  void add_up(std::span<float> total, Count sparse_step, Count dense_step) const {
#pragma omp parallel for schedule(static)
    for (Count i = 0; i < sparse_.columns; ++i) {
      for (Count j = 0; j < dense_.columns; ++j) {
        float sum = 0;
        for (const OwnedMatrix& share : shares_) sum += share.view().at(i, j);
        total[i * sparse_step + j * dense_step] = sum;
      }
    }
  }

 private:
  SlabMatrix sparse_;
  SlabMatrix dense_;
  std::vector<OwnedMatrix> shares_;
};

// Calls visit(masks, slab, first row, end row). The schedule is static, so that each thread's share
// of a sum repeats.
template <class Visit>
void for_each_tile(const SlabMatrix& sparse, Visit visit) {
#pragma omp parallel for schedule(static)
  for (Count first = 0; first < sparse.rows; first += sparse_tile_rows) {
    const Count end = std::min(first + sparse_tile_rows, sparse.rows);
    for (Count index = 0; index < sparse.slab_count(); ++index) {
      visit(TileMasks(sparse.slab(index), first, end), index, first, end);
    }
  }
}

}  // namespace

void linear_skipping_zeros(const LinearJob& job) {
  const SlabMatrix& output = job.output;
  std::vector<OwnedMatrix> weights;
  weights.reserve(job.terms.size());
  for (const auto& [input, weight] : job.terms)
    weights.push_back(transposed_weight(weight, input.columns));
  const std::vector<float> bias = padded_bias(job.epilogue, output);
  const Epilogue epilogue{bias, job.epilogue.activation, job.epilogue.dataset_rows};

#pragma omp parallel for schedule(dynamic, 8)
  for (Count first = 0; first < output.rows; first += sparse_tile_rows) {
    const Count end = std::min(first + sparse_tile_rows, output.rows);
    for (std::size_t term = 0; term < job.terms.size(); ++term) {
      const SlabMatrix& input = job.terms[term].input;
      for (Count in = 0; in < input.slab_count(); ++in) {
        const TileMasks masks(input.slab(in), first, end);
        for (Count out = 0; out < output.slab_count(); ++out) {
          const Slab panel = weights[term].view().slab(out);
          add_weighted_rows(masks.by_row(), {panel.row(in * slab_columns), panel.width},
                            output.slab(out).row(first), term > 0 || in > 0);
        }
      }
    }
    for (Count out = 0; out < output.slab_count() && !job.epilogue.is_identity(); ++out) {
      const Slab slab = output.slab(out);
      store_finished({slab, first, end, slab.row(first), slab.width}, epilogue);
    }
  }
}

void linear_gradient_skipping_input_zeros(const LinearGradientJob& job) {
  const bool wants_input_gradient = job.input_gradient.columns > 0;
  std::vector<TransposedProduct> products;
  std::vector<OwnedMatrix> weights;
  for (const GradientTerm& term : job.terms) {
    products.emplace_back(job.input, term.output_gradient);
    if (wants_input_gradient) weights.push_back(transposed_weight(term.weight, job.input.columns));
  }

  for_each_tile(job.input, [&](const TileMasks& masks, Count in, Count first, Count end) {
    for (const TransposedProduct& product : products) product.add(masks, in);
    if (!wants_input_gradient) return;
    std::array<float, sparse_tile_rows * slab_columns> dots{};
    for (std::size_t term = 0; term < job.terms.size(); ++term) {
      const SlabMatrix& gradient = job.terms[term].output_gradient;
      for (Count out = 0; out < gradient.slab_count(); ++out) {
        const Slab panel = weights[term].view().slab(out);
        add_sampled_dots(masks.by_row().masks, gradient.slab(out).row(first),
                         {panel.row(in * slab_columns), panel.width}, dots.data());
      }
    }
    store_masked({job.input_gradient.slab(in), first, end, dots.data(), slab_columns},
                 job.input.slab(in), job.active_scale);
  });
  for (std::size_t term = 0; term < job.terms.size(); ++term) {
    products[term].add_up(job.terms[term].weight_gradient, 1, job.input.columns);
  }
}

void linear_gradient_skipping_gradient_zeros(const LinearGradientJob& job) {
  for (const GradientTerm& term : job.terms) {
    const TransposedProduct product(term.output_gradient, job.input);
    for_each_tile(term.output_gradient, [&](const TileMasks& masks, Count slab, Count /*first*/,
                                            Count /*end*/) { product.add(masks, slab); });
    product.add_up(term.weight_gradient, job.input.columns, 1);
  }
}

}  // namespace halognn
