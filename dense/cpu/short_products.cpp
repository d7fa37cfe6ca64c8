#include "dense/cpu/short_products.h"

#include <atomic>
#include <functional>
#include <numeric>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>

#include "base/memory/workspace.h"
#include "base/shared_tasks.h"
#include "dense/cpu/packing.h"
#include "dense/cpu/tile_passes.h"

namespace halognn {
namespace {

// Rows of one call. With fewer, its own cost and that of adding to the sums would show.
constexpr Count batch_rows = 2 * tile_rows;

using Layout = dnnl::memory::desc;
using Entries = dnnl::memory::data_type;
using Order = dnnl::memory::format_tag;

// Each of our threads makes calls of its own, so oneDNN must plan for one, and start no more.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

// The columns of several matrices side by side, each padded, as row-major bfloat16.
class ShortRows {
 public:
  ShortRows(std::vector<SlabMatrix> matrices, int threads)
      : matrices_(std::move(matrices)),
        columns_(std::transform_reduce(matrices_.begin(), matrices_.end(), Count{0}, std::plus(),
                                       std::mem_fn(&SlabMatrix::padded_columns))),
        memory_(batch_rows / 2, columns_, threads) {}

  [[nodiscard]] Count columns() const { return columns_; }
  [[nodiscard]] Bf16* of(int thread) const {
    return reinterpret_cast<Bf16*>(memory_.floats_of(thread));
  }

  // A short batch is filled up with zeros.
  void load(TileRange batch) const {
    Bf16* const start = of(omp_get_thread_num());
    for (Count first = batch.first; first < batch.end; first += tile_rows) {
      const TileRange range{first, std::min(first + tile_rows, batch.end)};
      Bf16* place = start + (first - batch.first) * columns_;
      for (const SlabMatrix& matrix : matrices_) {
        for (Count slab = 0; slab < matrix.slab_count(); place += matrix.width_of(slab++))
          copy_as_short(matrix, slab, range, place, columns_);
      }
    }
    std::fill(start + batch.rows() * columns_, start + batch_rows * columns_, 0);
  }

 private:
  std::vector<SlabMatrix> matrices_;
  Count columns_;
  ThreadMatrices memory_;
};

// sums[rows x columns] (+)= left[rows x depth] * right[depth x columns]
struct ProductShape {
  Count rows;
  Count depth;
  Count columns;
  // The left factor is then transposed and the sums accumulate. Otherwise the right one is weights.
  bool is_weight_gradient = false;
};

// Its operands stay in place, in memory of each thread's own.
class ShortProduct {
 public:
  ShortProduct(const ProductShape& shape, int threads)
      : shape_(shape), sums_(shape.rows, shape.columns, threads), calls_(threads) {
    const OneThread alone;
    plan_ = planned();
    product_ = dnnl::matmul(plan_);
    for (int thread = 0; thread < threads; ++thread) {
      calls_[thread] = {dnnl::stream(engine_),
                        {plan_.src_desc(), engine_, nullptr},
                        {plan_.weights_desc(), engine_, nullptr},
                        {plan_.dst_desc(), engine_, sums_.floats_of(thread)},
                        {plan_.scratchpad_desc(), engine_}};
    }
  }

  [[nodiscard]] const ThreadMatrices& sums() const { return sums_; }
  void set_left(const ShortRows& rows) const {
    for (int thread = 0; thread < sums_.threads(); ++thread)
      calls_[thread].left.set_data_handle(rows.of(thread));
  }
  void set_right(const ShortRows& rows) const {
    for (int thread = 0; thread < sums_.threads(); ++thread)
      calls_[thread].right.set_data_handle(rows.of(thread));
  }
  void set_right(std::vector<Bf16> weights, Order order) {
    dnnl::memory given({{shape_.depth, shape_.columns}, Entries::bf16, order}, engine_,
                       weights.data());
    dnnl::memory arranged(plan_.weights_desc(), engine_);
    dnnl::reorder(given, arranged).execute(calls_[0].stream, given, arranged);
    for (Call& call : calls_) call.right = arranged;
  }

  void run() {
    const Call& call = calls_[omp_get_thread_num()];
    const std::array<dnnl_exec_arg_t, 4> operands{{{DNNL_ARG_SRC, call.left.get()},
                                                   {DNNL_ARG_WEIGHTS, call.right.get()},
                                                   {DNNL_ARG_DST, call.sums.get()},
                                                   {DNNL_ARG_SCRATCHPAD, call.scratch.get()}}};
    const OneThread alone;
    if (dnnl_primitive_execute(product_.get(), call.stream.get(), operands.size(),
                               operands.data()) != dnnl_success)
      failed_ = true;
  }
  void check() const {
    if (failed_) throw std::runtime_error("oneDNN could not multiply; memory may have run out");
  }

 private:
  struct Call {
    dnnl::stream stream;
    dnnl::memory left;
    dnnl::memory right;
    dnnl::memory sums;
    dnnl::memory scratch;
  };

  [[nodiscard]] dnnl::matmul::primitive_desc planned() const {
    const auto [rows, depth, columns, is_weight_gradient] = shape_;
    dnnl::primitive_attr rules;
    rules.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    dnnl::post_ops afterwards;
    if (is_weight_gradient) afterwards.append_sum();
    rules.set_post_ops(afterwards);
    const Layout left({rows, depth}, Entries::bf16, is_weight_gradient ? Order::ba : Order::ab);
    const Layout right({depth, columns}, Entries::bf16,
                       is_weight_gradient ? Order::ab : Order::any);
    const Layout sums({rows, columns}, Entries::f32, Order::ab);
#if DNNL_VERSION_MAJOR < 3
    return {{left, right, sums}, rules, engine_};
#else
    return {engine_, left, right, sums, rules};
#endif
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  ProductShape shape_;
  ThreadMatrices sums_;
  dnnl::matmul::primitive_desc plan_;
  dnnl::matmul product_;
  std::vector<Call> calls_;
  std::atomic<bool> failed_ = false;
};

void place_weight(std::span<const float> weight, Count inputs, Bf16* place, Count stride) {
  for (auto row = weight.begin(); row != weight.end(); row += inputs, place += stride)
    std::transform(row, row + inputs, place, to_bf16);
}

// Calls visit(slab, tile, its sums) for a batch of row-major sums that has the matrix's width.
template <class Visit>
void for_each_tile(const SlabMatrix& matrix, TileRange batch, const float* sums, Visit visit) {
  const Count stride = matrix.padded_columns();
  TileValues values;
  for (Count first = batch.first; first < batch.end; first += tile_rows) {
    const TileRange range{first, std::min(first + tile_rows, batch.end)};
    for (Count slab = 0; slab < matrix.slab_count(); ++slab) {
      const Count width = matrix.width_of(slab);
      const float* start = sums + (first - batch.first) * stride + slab * slab_columns;
      store_finished({{values.data(), 0, width}, 0, range.rows(), start, stride}, {}, false);
      visit(slab, range, values);
    }
  }
}

void store_any_gradient(const LinearGradientJob& job, Count slab, TileRange range,
                        TileValues& sums) {
  const Count width = job.input.width_of(slab);
  if (!job.input_gradient.packed)
    return store_input_gradient(job, slab, range.first, range.end, sums.data(), width);
  if (job.addend.columns > 0) add_slab_rows(job.addend.slab(slab), range, sums.data(), width);
  pack_rows(PackedMatrix(job.input).masks(slab, range), {sums.data(), width}, sums.data());
  store_packed_gradient(job, slab, range, sums);
}

// Each thread's share has a padded row for each output of each term.
void add_up_weight_gradients(const LinearGradientJob& job, const ThreadMatrices& shares) {
  const Count inputs = job.input.columns;
  Count first_row = 0;
  for (const GradientTerm& term : job.terms) {
    share_rows(term.output_gradient.columns, 8, [&](Count first, Count end) {
      for (Count row = first; row < end; ++row) {
        const std::span total = term.weight_gradient.subspan(row * inputs, inputs);
        std::ranges::fill(total, 0);
        for (int thread = 0; thread < shares.threads(); ++thread) {
          const float* share =
              shares.floats_of(thread) + (first_row + row) * job.input.padded_columns();
          for (Count at = 0; at < inputs; ++at) total[at] += share[at];
        }
      }
    });
    first_row += term.output_gradient.padded_columns();
  }
}

}  // namespace

bool has_short_products() {
  const auto needed = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & needed) == needed;
}

void linear_short(const LinearJob& job) {
  const SlabMatrix output{nullptr, job.output.rows, job.outputs()};
  const int threads = omp_get_max_threads();
  std::vector<SlabMatrix> matrices(job.terms.size());
  std::ranges::transform(job.terms, matrices.begin(), &LinearTerm::input);
  const ShortRows inputs(matrices, threads);
  std::vector<Bf16> weights(output.padded_columns() * inputs.columns());
  for (Bf16* place = weights.data(); const auto& [input, weight] : job.terms) {
    place_weight(weight, input.columns, place, inputs.columns());
    place += input.padded_columns();
  }
  ShortProduct product({batch_rows, inputs.columns(), output.padded_columns()}, threads);
  product.set_left(inputs);
  product.set_right(std::move(weights), Order::ba);
  const PaddedEpilogue epilogue(job.epilogue, job.output);
  if (job.output.packed && job.first_column == 0) PackedMatrix(job.output).clear();
  share_rows(output.rows, batch_rows, [&](Count first, Count end) {
    inputs.load({first, end});
    product.run();
    for_each_tile(output, {first, end}, product.sums().my_floats(),
                  [&](Count slab, TileRange range, TileValues& sums) {
                    store_output(job, epilogue.get(), slab, range, sums.data());
                  });
  });
  product.check();
}

void linear_gradient_short(const LinearGradientJob& job) {
  const int threads = threads_for(job.input.rows / batch_rows);
  std::vector<SlabMatrix> matrices(job.terms.size());
  std::ranges::transform(job.terms, matrices.begin(), &GradientTerm::output_gradient);
  const ShortRows gradients(matrices, threads);
  const ShortRows inputs({job.input}, threads);
  ShortProduct by_weight({gradients.columns(), batch_rows, inputs.columns(), true}, threads);
  by_weight.set_left(gradients);
  by_weight.set_right(inputs);
  by_weight.sums().set_to_zero();
  std::optional<ShortProduct> by_input;
  if (job.wants_input_gradient()) {
    std::vector<Bf16> weights(gradients.columns() * inputs.columns());
    for (Bf16* place = weights.data(); const GradientTerm& term : job.terms) {
      place_weight(term.weight, job.input.columns, place, inputs.columns());
      place += term.output_gradient.padded_columns() * inputs.columns();
    }
    by_input.emplace(ProductShape{batch_rows, gradients.columns(), inputs.columns()}, threads);
    by_input->set_left(gradients);
    by_input->set_right(std::move(weights), Order::ab);
  }
  // The schedule is static, so that each thread's share of a sum repeats.
#pragma omp parallel for schedule(static) num_threads(threads)
  for (Count first = 0; first < job.input.rows; first += batch_rows) {
    const TileRange batch{first, std::min(first + batch_rows, job.input.rows)};
    gradients.load(batch);
    inputs.load(batch);
    by_weight.run();
    if (!by_input) continue;
    by_input->run();
    for_each_tile(job.input, batch, by_input->sums().my_floats(),
                  [&](Count slab, TileRange range, TileValues& sums) {
                    store_any_gradient(job, slab, range, sums);
                  });
  }
  by_weight.check();
  if (by_input) by_input->check();
  add_up_weight_gradients(job, by_weight.sums());
}

}  // namespace halognn
