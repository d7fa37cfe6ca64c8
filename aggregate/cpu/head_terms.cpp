#include "aggregate/cpu/head_terms.h"

#include "base/shared_tasks.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/head_terms.cpp"
#include <hwy/foreach_target.h>

#include "aggregate/cpu/head_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// What one stripe of the rows has for one end.
struct EndArrays {
  EndArrays(const SlabHeadTerms& pass, std::size_t end)
      : vector(pass.values.columns),
        terms(pass.ends.at(end).terms.columns),
        row(pass.values.columns),
        gradient(pass.values.columns) {
    std::ranges::copy(pass.ends.at(end).vector, vector.data());
  }

  RoomyArray vector;
  RoomyArray terms;
  RoomyArray row;
  std::vector<double> gradient;
};

using Stripe = std::array<EndArrays, 2>;

template <class Entry>
void find_terms(const SlabHeadTerms& pass, const HeadColumns& columns, const Stripe& ends,
                Count row) {
  for_each_vector<Entry>(pass.values, row, [&](Count column, Entry* values) HWY_ATTR {
    for (const EndArrays& end : ends)
      store(hn::Mul(load(values), load(&end.vector[column])), &end.row[column]);
  });
  for (std::size_t end = 0; end < ends.size(); ++end) {
    columns.add_up(ends[end].row.data(), ends[end].terms.data());
    write_row<Entry>(pass.ends[end].terms, row, ends[end].terms.data(), false);
  }
}

template <class Entry>
void add_gradients(const SlabHeadTerms& pass, const HeadColumns& columns, const Stripe& ends,
                   Count row) {
  for (std::size_t end = 0; end < ends.size(); ++end)
    read_row<Entry>(pass.ends[end].terms, row, ends[end].terms.data());
  // The two matrices have one shape.
  const auto* values = static_cast<const Entry*>(pass.values.data);
  const auto* gradients = static_cast<const Entry*>(pass.values_gradient.data);
  for_each_vector<Entry>(pass.values_gradient, row, [&](Count column, Entry* gradient) HWY_ATTR {
    const Vector own = load(values + (gradient - gradients));
    Vector total = load(gradient);
    for (const EndArrays& end : ends) {
      const Vector factors = columns.spread(end.terms.data(), column);
      total = hn::MulAdd(factors, load(&end.vector[column]), total);
      store(hn::MulAdd(factors, own, load(&end.row[column])), &end.row[column]);
    }
    store(total, gradient);
  });
}

// A float32 sum takes only a few rows, and then joins one in double precision.
template <class Entry>
[[gnu::flatten]] void visit_stripe(const SlabHeadTerms& pass, const HeadColumns& columns,
                                   Stripe& ends, Count first, Count stop) {
  constexpr Count rows_in_float = 256;
  for (Count row = first; row < stop; ++row) {
    if (pass.values_gradient.columns == 0) {
      find_terms<Entry>(pass, columns, ends, row);
      continue;
    }
    add_gradients<Entry>(pass, columns, ends, row);
    if ((row + 1) % rows_in_float != 0 && row + 1 < stop) continue;
    for (EndArrays& end : ends) {
      for (Count at = 0; at < pass.values.columns; ++at) end.gradient[at] += end.row[at];
      end.row.clear();
    }
  }
}

void visit_stripes(const SlabHeadTerms& pass) {
  const HeadColumns columns(pass.ends[0].terms.columns, pass.values.columns);
  const Count rows = pass.values.rows;
  const int count = threads_for(rows / 1024);
  std::vector<Stripe> stripes;
  stripes.reserve(count);
  for (int stripe = 0; stripe < count; ++stripe) stripes.push_back({{{pass, 0}, {pass, 1}}});
  const auto visit =
      pass.values.precision == Precision::fp32 ? visit_stripe<float> : visit_stripe<Bf16>;
#pragma omp parallel for schedule(static) num_threads(count)
  for (int stripe = 0; stripe < count; ++stripe)
    visit(pass, columns, stripes[stripe], rows * stripe / count, rows * (stripe + 1) / count);
  for (std::size_t end = 0; end < pass.ends.size(); ++end) {
    const std::span<float> found = pass.ends[end].vector_gradient;
    for (std::size_t at = 0; at < found.size(); ++at) {
      double sum = 0;
      for (const Stripe& stripe : stripes) sum += stripe[end].gradient[at];
      found[at] = static_cast<float>(sum);
    }
  }
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(visit_stripes);

void find_head_terms(const SlabHeadTerms& pass) { HWY_DYNAMIC_DISPATCH(visit_stripes)(pass); }

}  // namespace halognn
#endif
