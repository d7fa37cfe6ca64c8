#include "dense/cpu/tiled_products.h"

#include "base/shared_tasks.h"
#include "dense/cpu/tile.h"
#include "dense/cpu/weight_layout.h"

namespace halognn {
namespace {

// sums (+)= a tile of `left` times `right`
void multiply_tile(const TileReader& left, TileRange range, bool skip_zeros,
                   const SlabMatrix& right, const SlabMatrix& sums, bool accumulate,
                   Lookahead& lookahead) {
  for (Count in = 0; in < left.matrix().slab_count(); ++in) {
    const TileFactor factor(left, in, range, skip_zeros);
    for (Count out = 0; out < right.slab_count(); ++out) {
      const Slab panel = right.slab(out);
      add_weighted_rows(factor.by_row(), {panel.row(in * slab_columns), panel.width},
                        sums.slab(out).row(0), accumulate || in > 0, lookahead.take());
    }
  }
}

// sums += (slab `index` of a tile)^T times the same tile of `right`
void add_transposed_product(const TileFactor& factor, Count index, const TileReader& right,
                            TileRange range, const SlabMatrix& sums, Lookahead& lookahead) {
  factor.by_column([&](Count first_row, const Block& block) {
    for (Count out = 0; out < sums.slab_count(); ++out) {
      const Panel rows = right.slab(out, range);
      add_weighted_rows(block, {rows.data + first_row * rows.width, rows.width},
                        sums.slab(out).row(index * slab_columns), true, lookahead.take());
    }
  });
}

class GradientPass {
 public:
  GradientPass(const LinearGradientJob& job, const std::vector<Skip>& skip)
      : job_(job),
        threads_(threads_for(job.input.rows / tile_rows)),
        input_gradients_(tile_rows, job.input_gradient.columns) {
    const Count inputs = job.input.columns;
    const bool back = job.wants_input_gradient();
    readers_.emplace_back(job.input);
    for (const GradientTerm& term : job.terms) {
      const Count outputs = term.output_gradient.columns;
      const Skip skipped = skip.at(terms_.size());
      const bool sampled = back && skipped == Skip::input_zeros && job.relu_scale != 0;
      readers_.emplace_back(term.output_gradient);
      terms_.push_back(
          {skipped, sampled, readers_.size() - 1,
           skipped == Skip::gradient_zeros ? ThreadMatrices(outputs, inputs, threads_)
                                           : ThreadMatrices(inputs, outputs, threads_),
           back ? slabs_of_weight(term.weight, inputs, sampled ? RowPer::input : RowPer::output)
                : WorkMatrix(0, 0)});
      skips_input_zeros_ |= skipped == Skip::input_zeros;
      calls_ += job.input.slab_count() * term.output_gradient.slab_count() *
                (tile_rows / slab_columns + (back ? 1 : 0));
    }
  }

  void run() const {
    const Count rows = job_.input.rows;
    for (const Term& term : terms_) term.shares.set_to_zero();
      // The schedule is static, so that each thread's share of a sum repeats.
#pragma omp parallel for schedule(static) num_threads(threads_)
    for (Count first = 0; first < rows; first += tile_rows)
      run_tile({first, std::min(first + tile_rows, rows)});
    for (std::size_t index = 0; index < terms_.size(); ++index) {
      std::vector<SlabMatrix> parts(threads_);
      for (int thread = 0; thread < threads_; ++thread)
        parts[thread] = terms_[index].shares.of(thread);
      sum_into_weight(parts,
                      terms_[index].skip == Skip::gradient_zeros ? RowPer::output : RowPer::input,
                      job_.terms[index].weight_gradient);
    }
  }

 private:
  struct Term {
    Skip skip;
    bool sampled;  // The mask will keep the input's gradient only where the input is not zero.
    std::size_t reader;
    ThreadMatrices shares;  // Of the weight gradient, from each thread's own rows.
    WorkMatrix weight;
  };

  void run_tile(TileRange range) const {
    for (const TileReader& reader : readers_) reader.load(range);
    Lookahead lookahead(readers_, range, calls_);
    const SlabMatrix sums = input_gradients_.mine();
    bool summed = false;
    for (const Term& term : terms_) {
      const TileReader& gradient = readers_[term.reader];
      const bool sparse = term.skip == Skip::gradient_zeros;
      for (Count out = 0; sparse && out < gradient.matrix().slab_count(); ++out) {
        add_transposed_product({gradient, out, range, true}, out, readers_.front(), range,
                               term.shares.mine(), lookahead);
      }
      if (job_.wants_input_gradient() && !term.sampled)
        multiply_tile(gradient, range, sparse, term.weight.view(), sums,
                      std::exchange(summed, true), lookahead);
    }
    for (Count in = 0; in < job_.input.slab_count(); ++in) {
      if (job_.wants_input_gradient() && !summed)
        std::ranges::fill(sums.slab(in).bytes(0, range.rows()), std::byte{0});
      walk_input_slab(in, range, lookahead);
      if (!job_.wants_input_gradient()) continue;
      const Slab slab = sums.slab(in);
      store_input_gradient(job_, in, range.first, range.end, slab.row(0), slab.width);
    }
  }

  void walk_input_slab(Count in, TileRange range, Lookahead& lookahead) const {
    const TileFactor factor(readers_.front(), in, range, skips_input_zeros_);
    for (const Term& term : terms_) {
      if (term.skip == Skip::gradient_zeros) continue;
      const TileReader& gradient = readers_[term.reader];
      add_transposed_product(factor, in, gradient, range, term.shares.mine(), lookahead);
      for (Count out = 0; term.sampled && out < gradient.matrix().slab_count(); ++out) {
        const Slab panel = term.weight.view().slab(out);
        const Slab dots = input_gradients_.mine().slab(in);
        add_sampled_dots(factor.masks(), gradient.slab(out, range).data,
                         {panel.row(in * slab_columns), panel.width}, dots.row(0), dots.width,
                         lookahead.take());
      }
    }
  }

  const LinearGradientJob& job_;
  int threads_;
  bool skips_input_zeros_ = false;
  Count calls_ = 0;
  std::vector<TileReader> readers_;  // The input's, then each term's.
  std::vector<Term> terms_;
  ThreadMatrices input_gradients_;
};

}  // namespace

void linear_tiled(const LinearJob& job, const std::vector<Skip>& skip) {
  const SlabMatrix& output = job.output;
  std::vector<TileReader> inputs;
  std::vector<WorkMatrix> weights;
  Count calls = 0;
  for (const auto& [input, weight] : job.terms) {
    inputs.emplace_back(input);
    weights.push_back(slabs_of_weight(weight, input.columns, RowPer::input));
    calls += input.slab_count() * output.slab_count();
  }
  const PaddedEpilogue epilogue(job.epilogue, output);
  const ThreadMatrices products(tile_rows, output.columns);

  share_rows(output.rows, tile_rows, [&](Count first, Count end) {
    const SlabMatrix sums = products.mine();
    Lookahead lookahead(inputs, {first, end}, calls);
    for (std::size_t term = 0; term < inputs.size(); ++term) {
      inputs[term].load({first, end});
      multiply_tile(inputs[term], {first, end}, skip[term] == Skip::input_zeros,
                    weights[term].view(), sums, term > 0, lookahead);
    }
    for (Count out = 0; out < output.slab_count(); ++out) {
      const Slab slab = output.slab(out);
      store_finished({slab, first, end, sums.slab(out).row(0), slab.width}, epilogue.get(),
                     output.outgrows_cache());
    }
  });
}

void linear_gradient_tiled(const LinearGradientJob& job, const std::vector<Skip>& skip) {
  GradientPass(job, skip).run();
}

}  // namespace halognn
