#include "dense/cpu/tiled_products.h"

#include "base/shared_tasks.h"
#include "dense/cpu/packing.h"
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

// sums += (one slab of a tile)^T times the same tile's `rows`
void add_transposed_product(const TileFactor& factor, bool skip_zeros, Panel rows, float* sums,
                            Lookahead& lookahead) {
  for (Count first = 0; first < std::ssize(factor.masks()); first += slab_columns) {
    add_weighted_rows(factor.by_column(first, skip_zeros),
                      {rows.data + first * rows.width, rows.width}, sums, true, lookahead.take());
  }
}

class GradientPass {
 public:
  GradientPass(const LinearGradientJob& job, const std::vector<Skip>& skip)
      : job_(job),
        threads_(threads_for(job.input.rows / tile_rows)),
        skips_input_zeros_(std::ranges::count(skip, Skip::input_zeros) > 0),
        reads_whole_input_(std::ranges::count(skip, Skip::input_zeros) < std::ssize(skip)),
        input_(job.input),
        operands_{job.input},
        input_gradients_(tile_rows, job.input_gradient.columns) {
    const Count inputs = job.input.columns;
    const bool back = job.wants_input_gradient();
    for (const GradientTerm& term : job.terms) {
      const Count outputs = term.output_gradient.columns;
      const Skip skipped = skip.at(terms_.size());
      const bool sampled = back && skipped == Skip::input_zeros && job.relu_scale != 0;
      const auto shares = [&] {
        return skipped == Skip::gradient_zeros ? ThreadMatrices(outputs, inputs, threads_)
                                               : ThreadMatrices(inputs, outputs, threads_);
      };
      operands_.push_back(term.output_gradient);
      samples_ |= sampled;
      terms_.push_back(
          {skipped, sampled, TileReader(term.output_gradient), shares(), shares(),
           back ? slabs_of_weight(term.weight, inputs, sampled ? RowPer::input : RowPer::output)
                : WorkMatrix(0, 0)});
      calls_ += job.input.slab_count() * term.output_gradient.slab_count() *
                (tile_rows / slab_columns + (back ? 1 : 0));
    }
    if (job.addend.columns > 0) operands_.push_back(job.addend);
    if (job.accumulate) operands_.push_back(job.input_gradient);
  }

  void run() const {
    // One long sum in float32 would lose its later terms' digits.
    constexpr Count tiles_a_sum = 64;
    const Count tiles = divide_up(job_.input.rows, tile_rows);
    for (const Term& term : terms_) {
      term.recent.set_to_zero();
      term.shares.set_to_zero();
    }
    // The schedule is static, so that each thread's share of a sum repeats.
#pragma omp parallel num_threads(threads_)
    {
      Count done = 0;
#pragma omp for schedule(static) nowait
      for (Count tile = 0; tile < tiles; ++tile) {
        run_tile({tile * tile_rows, std::min((tile + 1) * tile_rows, job_.input.rows)});
        if (++done % tiles_a_sum == 0) add_recent_sums();
      }
      add_recent_sums();
    }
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
    TileReader gradient;
    // Of the weight gradient, from each thread's last few tiles, and from its earlier ones.
    ThreadMatrices recent;
    ThreadMatrices shares;
    WorkMatrix weight;
  };

  void add_recent_sums() const {
    for (const Term& term : terms_) {
      const SlabMatrix shape = term.recent.mine();
      float* recent = term.recent.my_floats();
      float* share = term.shares.my_floats();
      for (Count at = 0, size = shape.rows * shape.padded_columns(); at < size; ++at)
        share[at] += std::exchange(recent[at], 0.0F);
    }
  }

  void run_tile(TileRange range) const {
    if (reads_whole_input_ || !job_.input.packed) input_.load(range);
    Lookahead lookahead(operands_, range, calls_);
    const SlabMatrix sums = input_gradients_.mine();
    bool summed = false;
    for (const Term& term : terms_) {
      const bool sparse = term.skip == Skip::gradient_zeros;
      if (!sparse || !term.gradient.matrix().packed) term.gradient.load(range);
      if (sparse) walk_gradient(term, range, lookahead);
      if (job_.wants_input_gradient() && !term.sampled)
        multiply_tile(term.gradient, range, sparse, term.weight.view(), sums,
                      std::exchange(summed, true), lookahead);
    }
    for (Count in = 0; in < job_.input.slab_count(); ++in) {
      TileFactor factor(input_, in, range, skips_input_zeros_);
      if (skips_input_zeros_) factor.transpose_masks();
      const Slab slab = sums.slab(in);
      if (!samples_ && !job_.input_gradient.packed) {
        walk_input_slab(factor, in, range, nullptr, lookahead);
        if (job_.wants_input_gradient())
          store_input_gradient(job_, in, range.first, range.end, slab.row(0), slab.width);
        continue;
      }
      TileValues kept;
      keep_sums(factor, in, range, summed, kept);
      walk_input_slab(factor, in, range, kept.data(), lookahead);
      store_kept(factor, in, range, kept);
    }
  }

  void walk_gradient(const Term& term, TileRange range, Lookahead& lookahead) const {
    for (Count out = 0; out < term.gradient.matrix().slab_count(); ++out) {
      TileFactor factor(term.gradient, out, range, true);
      factor.transpose_masks();
      for (Count in = 0; in < job_.input.slab_count(); ++in) {
        add_transposed_product(factor, true, input_.slab(in, range),
                               term.recent.mine().slab(in).row(out * slab_columns), lookahead);
      }
    }
  }

  void walk_input_slab(const TileFactor& factor, Count in, TileRange range, float* dots,
                       Lookahead& lookahead) const {
    for (const Term& term : terms_) {
      for (Count out = 0; out < term.gradient.matrix().slab_count(); ++out) {
        if (term.skip == Skip::gradient_zeros) break;
        const Panel rows = term.gradient.slab(out, range);
        float* sums = term.recent.mine().slab(out).row(in * slab_columns);
        add_transposed_product(factor, term.skip == Skip::input_zeros, rows, sums, lookahead);
        if (!term.sampled) continue;
        const float* weights = term.weight.view().slab(out).row(in * slab_columns);
        add_sampled_dots(factor.masks(), rows, weights, dots, lookahead.take());
      }
    }
  }

  // Starts the gradient of the input's non-zeros from the whole rows that have been found so far.
  void keep_sums(const TileFactor& factor, Count in, TileRange range, bool summed,
                 TileValues& kept) const {
    const Slab slab = input_gradients_.mine().slab(in);
    Panel rows{slab.row(0), slab.width};
    const bool has_addend = job_.addend.columns > 0;
    if (summed && has_addend) add_slab_rows(job_.addend.slab(in), range, slab.row(0), slab.width);
    if (!summed && has_addend) rows = read_tile(job_.addend, in, range, slab.row(0));
    const Count packed = summed || has_addend ? pack_rows(factor.masks(), rows, kept.data()) : 0;
    std::fill(&kept[packed], kept.data() + count_non_zeros(factor.masks()) + line_columns, 0.0F);
  }

  void store_kept(const TileFactor& factor, Count in, TileRange range, TileValues& kept) const {
    if (job_.input_gradient.packed) return store_packed_gradient(job_, in, range, kept);
    const float scale = job_.relu_scale;
    for (float& value : std::span(kept).first(count_non_zeros(factor.masks()))) value *= scale;
    const Slab slab = input_gradients_.mine().slab(in);
    unpack_rows(factor.masks(), kept.data(), slab.row(0), slab.width);
    store_tile(job_.input_gradient, in, range, slab.row(0), {}, false);
  }

  const LinearGradientJob& job_;
  int threads_;
  bool skips_input_zeros_;
  bool reads_whole_input_;
  bool samples_ = false;
  Count calls_ = 0;
  TileReader input_;
  std::vector<SlabMatrix> operands_;
  std::vector<Term> terms_;
  ThreadMatrices input_gradients_;
};

}  // namespace

void linear_tiled(const LinearJob& job, const std::vector<Skip>& skip) {
  const SlabMatrix& output = job.output;
  std::vector<TileReader> inputs;
  std::vector<SlabMatrix> operands;
  std::vector<WorkMatrix> weights;
  Count calls = 0;
  for (const auto& [input, weight] : job.terms) {
    inputs.emplace_back(input);
    operands.push_back(input);
    weights.push_back(slabs_of_weight(weight, input.columns, RowPer::input));
    calls += input.slab_count() * weights.back().view().slab_count();
  }
  if (job.addend.columns > 0) operands.push_back(job.addend);
  const PaddedEpilogue epilogue(job.epilogue, output);
  const ThreadMatrices products(tile_rows, job.outputs());
  if (output.packed && job.first_column == 0) PackedMatrix(output).clear();

  share_rows(output.rows, tile_rows, [&](Count first, Count end) {
    const SlabMatrix sums = products.mine();
    Lookahead lookahead(operands, {first, end}, calls);
    for (std::size_t term = 0; term < inputs.size(); ++term) {
      const bool skips = skip[term] == Skip::input_zeros;
      if (!skips || !operands[term].packed) inputs[term].load({first, end});
      multiply_tile(inputs[term], {first, end}, skips, weights[term].view(), sums, term > 0,
                    lookahead);
    }
    for (Count out = 0; out < sums.slab_count(); ++out)
      store_output(job, epilogue.get(), out, {first, end}, sums.slab(out).row(0));
  });
}

void linear_gradient_tiled(const LinearGradientJob& job, const std::vector<Skip>& skip) {
  GradientPass(job, skip).run();
}

}  // namespace halognn
