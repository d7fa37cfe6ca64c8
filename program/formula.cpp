// A parser by recursive descent, which builds each operation as soon as it has read it.
#include "program/formula.h"

#include <fmt/ranges.h>

#include <cfloat>
#include <map>

#include "base/numbers.h"

namespace halognn {
namespace {

constexpr Count max_nesting = 32;  // It bounds the parser's recursion.
constexpr Count max_joined_width = 1 << 24;

// A value, or else a number.
struct Operand {
  Value value;
  double number = 0;
  std::string_view place;
};

struct Call {
  std::string_view function;
  std::vector<Operand> operands;
  std::optional<std::string_view> name;  // With its quotes.
  std::map<std::string_view, FormulaToken> options;
};

class FormulaParser {
 public:
  FormulaParser(Builder& builder, const FormulaText& text, const FormulaLayer& layer)
      : build_(builder), text_(text), layer_(layer), tokens_(text.tokens()) {
    names_["x"] = {{builder.input_of(builder.layer())}, true};
    for (Count at = 0; at <= builder.layer(); ++at)
      names_[fmt::format("h{}", at)] = {{builder.input_of(at)}, true};
  }

  Value parse() {
    if (next().kind == Kind::end)
      text_.refuse(next().text, "it is empty; give --formula, or formula in a [[layer]]");
    while (next().kind == Kind::name && tokens_[at_ + 1].text == "=") parse_assignment();
    const Operand result = parse_sum();
    if (next().kind == Kind::separator)
      text_.refuse(result.place,
                   "only the last expression may go without a name; write name = before it, or end "
                   "its line with an operator to go on");
    if (next().kind != Kind::end) refuse_next("an operator or the end");
    for (const auto& [name, named] : names_) require_used(named);
    if (const Count width = build_.width(value_of(result)); width != layer_.width)
      text_.refuse(result.place,
                   "the result has {} columns, and the layer has {}; pass it through "
                   "linear(..., 'name'), or change the layer's width",
                   width, layer_.width);
    return result.value;
  }

 private:
  using Kind = FormulaToken::Kind;

  struct Named {
    Operand operand;  // Its place is that of the name.
    bool used = false;
  };

  // The tensors of one name, and what they were made for.
  struct Tensors {
    std::string use;
    Weights weight;
    Weights bias;
  };

  [[nodiscard]] const FormulaToken& next() const { return tokens_[at_]; }
  bool take(std::string_view symbol) {
    const bool found = next().text == symbol;
    if (found) ++at_;
    return found;
  }
  [[noreturn]] void refuse_next(const char* wanted) const {
    text_.refuse(next().text, "{} should come here, but {}", wanted,
                 next().kind == Kind::end ? "the formula ends" : "there is " + quote(next().text));
  }
  void require_used(const Named& named) const {
    if (named.used) return;
    text_.refuse(named.operand.place, "{} gets a value that is never used; use it, or remove it",
                 named.operand.place);
  }
  [[nodiscard]] Value value_of(const Operand& operand) const {
    if (!operand.value) text_.refuse(operand.place, "this is only a number; use a value such as x");
    return operand.value;
  }
  [[nodiscard]] Operand number(double value, std::string_view place) const {
    if (!(std::abs(value) <= FLT_MAX))
      text_.refuse(place, "this number does not fit float32; use a smaller one");
    return {{}, value, place};
  }

  void parse_assignment() {
    const std::string_view name = next().text;
    at_ += 2;
    Operand operand = parse_sum();
    if (next().kind == Kind::end)
      text_.refuse(next().text, "a formula must end with its result; add a line with {}", name);
    if (next().kind != Kind::separator) refuse_next("an operator, a semicolon or a line end");
    ++at_;
    operand.place = name;
    if (const auto earlier = names_.find(name); earlier != names_.end())
      require_used(earlier->second);
    names_[std::string(name)] = {operand};
  }

  Operand parse_sum() {
    Operand left = parse_product();
    while (next().text == "+" || next().text == "-") {
      const std::string_view sign = tokens_[at_++].text;
      const Operand right = parse_product();
      left = combined(left, sign, sign == "-" ? negated(right) : right);
    }
    return left;
  }

  Operand parse_product() {
    Operand left = parse_factor();
    while (next().text == "*") {
      const std::string_view sign = tokens_[at_++].text;
      left = combined(left, sign, parse_factor());
    }
    return left;
  }

  Operand negated(const Operand& operand) { return combined(operand, "*", {.number = -1}); }

  Operand combined(const Operand& left, std::string_view sign, const Operand& right) {
    const bool adds = sign != "*";
    if (!left.value && !right.value)
      return number(adds ? left.number + right.number : left.number * right.number, left.place);
    if (!left.value || !right.value) {
      const auto amount = static_cast<float>(left.value ? right.number : left.number);
      const Value value = left.value ? left.value : right.value;
      return {adds ? build_.affine(value, 1, amount) : build_.affine(value, amount), 0, left.place};
    }
    if (build_.width(left.value) != build_.width(right.value))
      text_.refuse(sign,
                   "{} joins {} columns with {}; make them equal with linear(..., 'name', width=N)",
                   sign, build_.width(left.value), build_.width(right.value));
    return {adds ? build_.add({left.value, right.value}) : build_.multiply(left.value, right.value),
            0, left.place};
  }

  Operand parse_factor() {
    const FormulaToken token = next();
    if (++nesting_ > max_nesting)
      text_.refuse(token.text, "a formula may nest {} deep; give its inner parts names",
                   max_nesting);
    Operand result;
    if (take("-")) {
      result = negated(parse_factor());
    } else if (take("(")) {
      result = parse_sum();
      if (!take(")")) refuse_next("a closing parenthesis");
    } else if (token.kind == Kind::number) {
      const std::optional<double> value = parse_number(tokens_[at_++].text);
      if (!value)
        text_.refuse(token.text, "{} is not a number; multiply with *", quote(token.text));
      result = number(*value, token.text);
    } else if (token.kind == Kind::name) {
      ++at_;
      result = take("(") ? Operand{apply(parse_call(token.text))} : look_up(token.text);
    } else {
      refuse_next("a value");
    }
    --nesting_;
    result.place = token.text;
    return result;
  }

  Operand look_up(std::string_view name) {
    if (const auto found = names_.find(name); found != names_.end()) {
      found->second.used = true;
      return found->second.operand;
    }
    if (name[0] == 'h' && parse_count(name.substr(1)))
      text_.refuse(name, "{} is not made yet; this layer may read h0 to h{}", name, build_.layer());
    std::vector<std::string> known;
    known.reserve(names_.size());
    for (const auto& [other, named] : names_) known.push_back(other);
    text_.refuse(name, "{} has no value; give it one on an earlier line, or did you mean {}?",
                 quote(name), nearest(name, known));
  }

  Call parse_call(std::string_view function) {
    static const std::vector<std::string> functions{
        "linear", "sum",     "mean", "max", "min",  "gcn",     "layer_norm", "batch_norm",
        "concat", "dropout", "relu", "elu", "gelu", "sigmoid", "tanh"};
    if (std::ranges::count(functions, function) == 0)
      text_.refuse(function, "there is no function {}; did you mean {}? The functions are {}",
                   quote(function), nearest(function, functions), fmt::join(functions, ", "));
    const bool has_tensors = function == "linear" || function.ends_with("_norm");
    Call call{function, {parse_sum()}};
    while (take(",") && next().text != ")") {
      const FormulaToken token = next();
      if (function == "concat") {
        call.operands.push_back(parse_sum());
      } else if (has_tensors && token.kind == Kind::text && !call.name) {
        call.name = tokens_[at_++].text;
      } else if (function == "linear" && (token.text == "width" || token.text == "bias")) {
        ++at_;
        if (!take("=")) refuse_next("=");
        if (next().kind == Kind::end) refuse_next("a value");
        if (!call.options.emplace(token.text, tokens_[at_++]).second)
          text_.refuse(token.text, "{} is given twice; keep one", token.text);
      } else {
        text_.refuse(token.text, "{} takes {}", function,
                     function == "linear" ? "a value, a name in quotes, width=N and bias=false"
                     : has_tensors        ? "a value and a name in quotes"
                                          : "one value");
      }
    }
    if (!take(")")) refuse_next("a closing parenthesis");
    if (has_tensors && !call.name)
      text_.refuse(function, "{0} needs a name for its tensors, as in {0}(x, 'name')", function);
    return call;
  }

  Value apply(const Call& call) {
    const std::string_view function = call.function;
    const Value input = value_of(call.operands[0]);
    if (function == "linear") return linear(call, input);
    if (function.ends_with("_norm")) return norm(call, input);
    if (function == "concat") return concat(call);
    if (function == "gcn")
      return build_.sum(input, SumRule::Loops::exactly_one, SumRule::Scaling::symmetric);
    // The dropout after a layer has the site layer + 1, so each call counts in the upper half.
    if (function == "dropout")
      return build_.dropout(input, layer_.dropout, (++dropouts_ << 32) + build_.layer() + 1);
    if (const auto* reducer = std::ranges::find(reducer_names, function);
        reducer != reducer_names.end())
      return build_.aggregate(input, static_cast<Reducer>(reducer - reducer_names.begin()));
    return build_.activate(
        input, static_cast<Nonlinearity>(std::ranges::find(nonlinearity_names, function) -
                                         nonlinearity_names.begin()));
  }

  Value concat(const Call& call) {
    std::vector<Value> values;
    Count width = 0;
    for (const Operand& operand : call.operands)
      width += build_.width(values.emplace_back(value_of(operand)));
    if (width > max_joined_width)
      text_.refuse(call.function, "concat may give {} columns, and this gives {}; narrow its parts",
                   max_joined_width, width);
    return build_.concat(values);
  }

  Value linear(const Call& call, Value input) {
    Count width = layer_.width;
    bool has_bias = true;
    for (const auto& [key, value] : call.options) {
      if (key == "width") width = parse_count(value.text).value_or(0);
      if (key == "width" && (width < 1 || width > max_hidden))
        text_.refuse(value.text, "width must be a whole number from 1 to {}", max_hidden);
      if (key == "bias" && !is_one_of(value.text, {"true", "false"}))
        text_.refuse(value.text, "bias must be true or false");
      if (key == "bias") has_bias = is_one_of(value.text, {"true"});
    }
    const std::string use = fmt::format("linear from {} {} to {}, {} a bias", build_.width(input),
                                        build_.holds_learned_rows(input) ? "nodes" : "columns",
                                        width, has_bias ? "with" : "without");
    const Tensors tensors = tensors_for(call, use, [&](const std::string& name) {
      const double bound = fan_in_bound(build_.width(input));
      const Weights weight = build_.matrix(name + ".weight", input, width, bound);
      return Tensors{use, weight,
                     has_bias ? build_.vector(name + ".bias", width, bound) : Weights{}};
    });
    return build_.linear(input, tensors.weight, tensors.bias);
  }

  Value norm(const Call& call, Value input) {
    const bool by_row = call.function == "layer_norm";
    const std::string use = fmt::format("{} of {} columns", call.function, build_.width(input));
    node::Normalise weights{.by_row = by_row};
    const Tensors tensors = tensors_for(call, use, [&](const std::string& name) {
      weights = build_.norm_weights(by_row ? Norm::layer : Norm::batch, name, build_.width(input));
      return Tensors{use, weights.weight, weights.bias};
    });
    if (!by_row && !weights.means)
      text_.refuse(*call.name,
                   "a batch_norm keeps the statistics of one value, so it cannot be used twice; "
                   "choose another name");
    weights.weight = tensors.weight;
    weights.bias = tensors.bias;
    return build_.normalise(input, weights);
  }

  // A name's first use declares its tensors, and later ones share them.
  Tensors tensors_for(const Call& call, const std::string& use,
                      const std::function<Tensors(const std::string&)>& declare) {
    const std::string name(call.name->substr(1, call.name->size() - 2));
    const auto is_allowed = [](unsigned char letter) {
      return (letter < 0x80 && std::isalnum(letter) != 0) || letter == '_' || letter == '.';
    };
    if (name.empty() || !std::ranges::all_of(name, is_allowed))
      text_.refuse(*call.name, "a name must have letters, digits, _ and dots, and nothing else");
    if (name == "res" && layer_.has_residual)
      text_.refuse(*call.name, "the layer's residual has the name res; choose another");
    const auto found = tensors_.find(name);
    if (found == tensors_.end()) return tensors_[name] = declare(name);
    const Tensors& first = found->second;
    if (first.use != use)
      text_.refuse(*call.name, "{} already names a {}, and this is a {}; choose another name",
                   *call.name, first.use, use);
    return {use, build_.again(first.weight), first.bias ? build_.again(first.bias) : Weights{}};
  }

  Builder& build_;
  const FormulaText& text_;
  FormulaLayer layer_;
  std::vector<FormulaToken> tokens_;
  std::size_t at_ = 0;
  Count nesting_ = 0;
  Count dropouts_ = 0;
  std::map<std::string, Named, std::less<>> names_;
  std::map<std::string, Tensors> tensors_;
};

}  // namespace

Value build_formula(Builder& builder, const FormulaText& formula, const FormulaLayer& layer) {
  return FormulaParser(builder, formula, layer).parse();
}

}  // namespace halognn
