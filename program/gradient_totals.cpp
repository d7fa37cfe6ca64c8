#include "program/gradient_totals.h"

#include <fmt/ranges.h>

namespace halognn {

GradientTotals::GradientTotals(PlanWriter& writer) : out_(writer), program_(writer.program) {
  for (Value value{0}; value.node < std::ssize(program_.nodes); ++value.node)
    totals_.push_back(out_.total_for(value));
}

void GradientTotals::add_later(Value input, const ProductGradient& product) {
  constexpr std::size_t most_waiting = 3;
  if (waiting_[input].size() == most_waiting) run_products(input, take_waiting(input), false);
  waiting_[input].push_back(product);
}

void GradientTotals::add_through_sum(Value input, const node::Sum& sum,
                                     const ProductGradient& product) {
  const BufferId sums = out_.first_sums.at(sum.number);
  const BufferId found = program_[input].learns ? out_.like(sums) : BufferId{};
  add_products_step(sums, {product}, {}, {found, false}, 0);
  if (!found) return;
  const BufferId values = out_[input];
  const bool accumulate = static_cast<bool>(packed_totals_[input]);
  if (!accumulate) packed_totals_[input] = out_.like(values);
  for (const Columns& slab : slabs_of(program_[input].width)) {
    Total spread{program_[input].rows, slab.width};
    out_.add_sums(spread, out_.columns_of(found, slab), {sum}, Way::backward);
    out_.add("gradient of relu", {spread.buffer, values}, {packed_totals_[input]},
             [=, total = packed_totals_[input], scale = relu_scale(input, false)](StepContext& on) {
               on.submit(op::ActivateGradient{on[spread.buffer], on[values], scale, on[total],
                                              slab.first, accumulate});
             });
  }
}

void GradientTotals::add_all_waiting() {
  while (!waiting_.empty()) {
    const Value value = waiting_.begin()->first;
    run_products(value, take_waiting(value), false);
  }
}

GradientTotals::Products GradientTotals::take_waiting(Value value) {
  const auto found = waiting_.extract(value);
  return found ? found.mapped() : Products();
}

// ReLU's output is its own mask, and it covers the dropout that follows too. Zero means no mask.
// A part of a gradient may be masked early, to skip work, but it is scaled only once.
float GradientTotals::relu_scale(Value value, bool is_complete) const {
  const auto* take = std::get_if<node::Take>(&program_[value].operation);
  const Finish& finish = program_[take == nullptr ? value : take->input].finish;
  if (finish.activation != Nonlinearity::relu) return 0;
  return is_complete || program_[value].packed ? Dropout{finish.dropout}.kept_scale() : 1;
}

void GradientTotals::complete(Value value) {
  const Products products = take_waiting(value);
  Total& total = totals_[value.node];
  const bool is_packed = program_[value].packed && program_[value].learns;
  const float scale = relu_scale(value, true);
  if (!products.empty() || (is_packed && (total.buffer || !packed_totals_[value]))) {
    run_products(value, products, true);
  } else if (scale != 0 && total.buffer) {
    const BufferId given = total.buffer;
    const BufferId found = total.buffer = out_.own(out_[value]);
    out_.add("gradient of relu", {given}, {found}, [=](StepContext& on) {
      on.submit(op::ActivateGradient{on[given], on[found], scale});
    });
  }
  if (is_packed) total = {total.rows, total.width, packed_totals_[value], total.width};
  for (const BufferId part : parts_[value]) out_.add_rows(total, part);
}

void GradientTotals::run_products(Value value, const Products& products, bool is_complete) {
  Total& total = totals_[value.node];
  const BufferId found = write_products(value, out_[value], products, total.buffer, is_complete);
  if (!found) return;
  if (program_[value].packed) {
    packed_totals_[value] = found;
    total = out_.total_for(value);
  } else {
    total = {total.rows, total.width, found, total.width};
  }
}

BufferId GradientTotals::write_products(Value value, BufferId input, const Products& products,
                                        BufferId addend, bool is_complete) {
  const BufferId earlier = packed_totals_[value];
  const BufferId found = earlier || !program_[value].learns ? earlier : out_.like(input);
  add_products_step(input, products, addend, {found, static_cast<bool>(earlier)},
                    found ? relu_scale(value, is_complete) : 0);
  return found;
}

void GradientTotals::add_products_step(BufferId input, const Products& products, BufferId addend,
                                       PlanWriter::Target to, float scale) {
  std::vector<BufferId> reads{input, addend};
  std::vector<std::string> names;
  for (const ProductGradient& product : products) {
    reads.push_back(product.gradient);
    names.push_back(out_.name(product.weights));
  }
  const BufferId found = to.buffer;
  const auto run = [=](StepContext& on) {
    op::LinearGradient job{on[input], {}, on[found], scale, on[addend], to.accumulate};
    for (const auto& [gradient, weights] : products)
      job.terms.push_back({on[gradient], on.values(weights), on.gradient(weights)});
    on.submit(job);
  };
  const std::string text =
      products.empty()
          ? "gradient of relu"
          : fmt::format("gradient of {}{}{}", fmt::join(names, " and "),
                        found ? ", and of the input" : "", scale != 0 ? " through relu" : "");
  out_.add(text, reads, {found}, run).reusable = input;
}

}  // namespace halognn
