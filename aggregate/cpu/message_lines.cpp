#include "aggregate/cpu/message_lines.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/message_lines.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

// The rule's formulas are scalar, so the compiler vectorises them.
template <MessageRule rule>
void take_terms(const float* source, const float* edge, const float* extreme, const float* gradient,
                float* totals, Count width) {
#pragma omp simd
  for (Count at = 0; at < width; ++at) {
    const float term = rule.term(source[at], edge[at], extreme[at], gradient[at]);
    totals[at] =
        rule.step == MessageStep::edge_gradient ? term : combine(rule.fold(), totals[at], term);
  }
}

void fill_line(float* values, Count width, float value) {
  Count at = 0;
  for (; at + lanes <= width; at += lanes)
    hn::StoreU(hn::Set(Floats(), value), Floats(), values + at);
  for (; at < width; ++at) values[at] = value;
}

float sum_line(const float* values, Count width) {
  Vector sums = hn::Zero(Floats());
  Count at = 0;
  for (; at + lanes <= width; at += lanes) sums = hn::Add(sums, load(values + at));
  float sum = hn::GetLane(hn::SumOfLanes(Floats(), sums));
  for (; at < width; ++at) sum += values[at];
  return sum;
}

constexpr std::size_t operators = operator_names.size();
constexpr std::size_t reducers = reducer_names.size();
constexpr std::size_t steps = 4;

// Rules that do the same arithmetic share their code.
constexpr MessageRule rule_at(std::size_t index) {
  MessageRule rule{static_cast<MessageStep>(index / reducers / operators),
                   static_cast<Operator>(index / reducers % operators),
                   static_cast<Reducer>(index % reducers)};
  if (!picks_one(rule.reducer)) rule.reducer = Reducer::sum;
  if (rule.reads_extremes() || rule.step == MessageStep::count_ties) rule.reducer = Reducer::max;
  return rule;
}

template <std::size_t... index>
constexpr auto all_term_kernels(std::index_sequence<index...> /*indices*/) {
  return std::array{take_terms<rule_at(index)>...};
}

void choose_line_kernels(const MessageRule& rule, LineKernels& kernels) {
  constexpr auto all = all_term_kernels(std::make_index_sequence<steps * operators * reducers>());
  const auto number = [](auto value) { return static_cast<std::size_t>(value); };
  kernels = {all.at((number(rule.step) * operators + number(rule.combines)) * reducers +
                    number(rule.reducer)),
             fill_line, sum_line};
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(choose_line_kernels);

LineKernels line_kernels(const MessageRule& rule) {
  LineKernels kernels{};
  HWY_DYNAMIC_DISPATCH(choose_line_kernels)(rule, kernels);
  return kernels;
}

}  // namespace halognn
#endif
