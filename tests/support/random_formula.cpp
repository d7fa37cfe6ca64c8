#include "tests/support/random_formula.h"

#include <fmt/ranges.h>

namespace halognn {
namespace {

class FormulaDrawer {
 public:
  FormulaDrawer(Random& random, const std::vector<Count>& stages, bool multiplies_features)
      : random_(random), stages_(stages), multiplies_features_(multiplies_features) {}

  DrawnFormula draw(Count width) {
    const Count own = linear(stage(std::ssize(stages_) - 1), width);
    add({pick({"+", "-", "*"}), {own, value(width, 4)}, width});
    std::vector<Count> uses(all_.size());
    for (const DrawnOperation& operation : all_) {
      for (const Count input : operation.inputs) ++uses[input];
    }
    std::string text;
    for (std::size_t at = 0; at < all_.size(); ++at) {
      texts_.push_back(text_of(all_[at]));
      // Dropouts are numbered as they are read, which is in this order if each has a statement.
      if (uses[at] < 2 && all_[at].function != "dropout") continue;
      text +=
          fmt::format("v{} = {}{}", at, texts_.back().first, pick({"; ", "\n", " # note\r\n\n"}));
      texts_.back() = {fmt::format("v{}", at), tightest};
    }
    return {all_, text + texts_.back().first};
  }

 private:
  static constexpr int tightest = 3;
  using Text = std::pair<std::string, int>;  // With how tightly its outermost operator binds.

  const char* pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_.below(std::ssize(choices))];
  }
  Count add(const DrawnOperation& operation) {
    all_.push_back(operation);
    return std::ssize(all_) - 1;
  }

  Count stage(Count index) {
    Count value = add({"h", {}, stages_[index], static_cast<double>(index)});
    for (Count sums = random_.below(3); sums > 0; --sums)
      value = add({pick({"mean", "sum", "gcn"}), {value}, stages_[index]});
    return value;
  }

  // One in three takes the tensors of an earlier one, if any fit.
  Count with_tensors(const std::string& function, Count input, Count width) {
    DrawnOperation made{
        function, {input}, width, 0, fmt::format("t{}", all_.size()), random_.below(3) > 0};
    for (const DrawnOperation& other : all_) {
      if (other.function != function || function == "batch_norm" || other.width != width ||
          all_[other.inputs[0]].width != all_[input].width || random_.below(3) > 0)
        continue;
      made.name = other.name;
      made.has_bias = other.has_bias;
    }
    return add(made);
  }
  Count linear(Count input, Count width) { return with_tensors("linear", input, width); }

  Count leaf(Count width) {
    std::vector<Count> fitting;
    for (Count at = 0; at < std::ssize(all_); ++at) {
      const bool is_features = multiplies_features_ && all_[at].width == stages_[0];
      if (all_[at].width == width && !is_features) fitting.push_back(at);
    }
    if (!fitting.empty() && random_.below(2) == 0)
      return fitting[random_.below(std::ssize(fitting))];
    const Count index = random_.below(std::ssize(stages_));
    const Count value = stage(index);
    return stages_[index] == width && !(index == 0 && multiplies_features_) ? value
                                                                            : linear(value, width);
  }

  Count value(Count width, Count depth) {
    if (depth == 0) return leaf(width);
    const auto inner = [&](Count columns) { return value(columns, random_.below(depth)); };
    const auto number = [&] {
      return add({.function = "number", .number = static_cast<double>(1 + random_.below(6)) / 4});
    };
    switch (random_.below(9)) {
      case 0:
        return linear(value(3 + random_.below(4), depth - 1), width);
      case 1:
        return add({pick({"sum", "mean", "max", "min", "gcn"}), {value(width, depth - 1)}, width});
      case 2:
        return add({pick({"relu", "relu", "elu", "gelu", "sigmoid", "tanh", "dropout", "negate"}),
                    {value(width, depth - 1)},
                    width});
      case 3:
        if (width < 3) return leaf(width);
        return with_tensors(pick({"layer_norm", "batch_norm"}), linear(inner(width), width), width);
      case 4:
        if (width < 2) return leaf(width);
        return add({"concat", {inner(width / 2), inner(width - width / 2)}, width});
      case 5:
        return add({pick({"+", "-", "*"}),
                    random_.below(2) == 0 ? std::vector{number(), value(width, depth - 1)}
                                          : std::vector{value(width, depth - 1), number()},
                    width});
      case 6:
        return add({"dropout", {add({pick({"relu", "tanh"}), {inner(width)}, width})}, width});
      default:
        return add({pick({"+", "+", "-", "*"}), {value(width, depth - 1), inner(width)}, width});
    }
  }

  [[nodiscard]] Text text_of(const DrawnOperation& operation) const {
    const std::string& function = operation.function;
    const auto operand = [&](Count index, int needed) {
      const auto& [text, binding] = texts_[operation.inputs[index]];
      return binding < needed ? '(' + text + ')' : text;
    };
    if (function == "number") return {fmt::to_string(operation.number), tightest};
    if (function == "h") {
      const bool is_input = operation.number == static_cast<double>(stages_.size() - 1);
      return {is_input ? "x" : fmt::format("h{}", operation.number), tightest};
    }
    if (function == "negate") return {'-' + operand(0, tightest), tightest};
    if (function.size() == 1) {
      const int binding = function == "*" ? 2 : 1;
      return {fmt::format("{} {} {}", operand(0, binding), function, operand(1, binding + 1)),
              binding};
    }
    std::string arguments = operand(0, 0);
    if (function == "concat") arguments += ",\n" + operand(1, 0);
    if (!operation.name.empty()) arguments += ", '" + operation.name + "'";
    if (function == "linear")
      arguments += fmt::format(", width={}, bias={}", operation.width, operation.has_bias);
    return {fmt::format("{}({})", function, arguments), tightest};
  }

  Random& random_;
  std::vector<Count> stages_;
  bool multiplies_features_;
  std::vector<DrawnOperation> all_;
  std::vector<Text> texts_;
};

}  // namespace

DrawnFormula draw_formula(Random& random, const std::vector<Count>& stages, Count width,
                          bool multiplies_features) {
  return FormulaDrawer(random, stages, multiplies_features).draw(width);
}

}  // namespace halognn
