#include "datasets/labels/targets.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"

namespace halognn {
namespace {

// Its square, and that of its inverse, fit a double.
constexpr double largest_target = 1e100;

// Surveys and instruments write -1, or a run of nines, for a value that they lack.
bool is_placeholder(double value) {
  constexpr std::array nines{99.0, 999.0, 999.9, 999.99, 9999.0, 9999.9, 99999.0, 999999.0};
  return value == -1 || std::ranges::count(nines, std::abs(value)) > 0;
}

}  // namespace

void FractionCount::see(double label) {
  if (std::isnan(label)) return;
  ++known_;
  if (label != std::trunc(label)) ++fractions_;
}

bool FractionCount::says_targets(const LabelOptions& options) const {
  if (options.task) return options.task == TaskKind::regression;
  return !options.as_given && 2 * fractions_ > known_;
}

double checked_target(double value, const LabelOptions& options, const Place& place) {
  const auto is_named = [&](const std::string& mark) { return parse_number(mark) == value; };
  if (std::isnan(value) || std::ranges::any_of(options.unlabelled, is_named)) return NAN;
  if (std::abs(value) <= largest_target) return value;
  throw InputError(
      "{0}: the target {1} is not a finite number below 1e100; correct it, or pass "
      "--unlabelled={1} if it means none",
      place(), value);
}

void set_targets(Dataset& dataset, std::vector<double> values, std::vector<std::string> names) {
  NodeData& nodes = dataset.nodes;
  nodes.value_columns = std::ssize(names);
  nodes.values = std::move(values);
  for (Count at = 0; at < std::ssize(nodes.values); ++at) {
    if (!std::isnan(nodes.values[at])) nodes.labels[at / nodes.value_columns] = 0;
  }
  dataset.class_names = std::move(names);
  dataset.task.kind = TaskKind::regression;
}

void require_varying_targets(const NodeData& examples, const std::vector<std::string>& names,
                             const std::string& origin) {
  const bool trains = examples.count_in(Split::train) > 0;
  for (Count column = 0; column < examples.value_columns; ++column) {
    double lowest = NAN;
    double highest = NAN;
    for (Count row = 0; row < examples.size(); ++row) {
      if (trains && !examples.is_in(Split::train, row)) continue;
      lowest = std::fmin(lowest, examples.value(row, column));
      highest = std::fmax(highest, examples.value(row, column));
    }
    if (highest - lowest > 1 / largest_target) continue;
    if (lowest < highest)
      throw InputError("{}: the target {} varies by less than 1e-100; give it a smaller unit",
                       origin, quote(names[column]));
    throw InputError(
        "{}: the target {} is {} in every {}row, so there is nothing to learn; give a target that "
        "varies{}",
        origin, quote(names[column]),
        std::isnan(lowest) ? "unknown" : fmt::format("the constant {}", lowest),
        trains ? "training " : "", trains ? ", or another split" : "");
  }
}

void refuse_placeholders(const NodeData& examples, const std::vector<std::string>& names,
                         const std::string& origin) {
  for (Count column = 0; column < examples.value_columns; ++column) {
    double lowest = NAN;
    double highest = NAN;
    std::map<double, Count> suspects;
    for (Count row = 0; row < examples.size(); ++row) {
      const double value = examples.value(row, column);
      if (is_placeholder(value)) {
        ++suspects[value];
        continue;
      }
      lowest = std::fmin(lowest, value);
      highest = std::fmax(highest, value);
    }
    const double span = highest - lowest;
    for (const auto& [value, rows] : suspects) {
      const bool is_far = value != -1 && std::max(lowest - value, value - highest) > span;
      // Beside 0 and 1, a -1 is a step of the scale.
      const bool is_only_negative = value < 0 && lowest >= 0 && highest > 1;
      if (rows < 2 || !(is_far || is_only_negative)) continue;
      throw InputError(
          "{0}: the target {1} is {2} in {3} rows, and from {4} to {5} in the others; pass "
          "--unlabelled={2} if that means none, or --unlabelled '' if it is a value",
          origin, quote(names[column]), value, rows, lowest, highest);
    }
  }
}

}  // namespace halognn
