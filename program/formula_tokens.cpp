#include "program/formula_tokens.h"

namespace halognn {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         is_digit(letter);
}

// Letters that follow a number belong to it, so that 2x is refused as a whole.
std::size_t word_length(std::string_view rest, bool is_number) {
  std::size_t end = 1;
  for (; end < rest.size(); ++end) {
    const bool is_exponents_sign =
        contains_any(rest.substr(end, 1), "+-") && contains_any(rest.substr(end - 1, 1), "eE");
    if (!is_in_name(rest[end]) && !(is_number && (rest[end] == '.' || is_exponents_sign))) break;
  }
  return end;
}

}  // namespace

FormulaToken FormulaText::token_at(std::string_view rest) const {
  using enum FormulaToken::Kind;
  const std::string_view first = rest.substr(0, 1);
  if (is_digit(rest[0]) || rest[0] == '.') return {number, rest.substr(0, word_length(rest, true))};
  if (is_in_name(rest[0])) return {name, rest.substr(0, word_length(rest, false))};
  if (contains_any(first, ";\n")) return {separator, first};
  if (contains_any(first, "+-*(),=")) return {symbol, first};
  if (contains_any(first, "'\"")) {
    const std::size_t closing = rest.find_first_of(std::string(first) + '\n', 1);
    if (closing == std::string_view::npos || rest[closing] == '\n')
      refuse(rest, "this quote is never closed; end the name with {}", first);
    return {text, rest.substr(0, closing + 1)};
  }
  std::size_t length = 1;
  while (length < rest.size() && letter_start(rest, length) != length) ++length;
  refuse(rest, "{} has no meaning here; {}", quote(rest.substr(0, length)),
         first == "/" ? "multiply by the inverse, as in 0.5 * x" : "the operators are +, - and *");
}

std::vector<FormulaToken> FormulaText::tokens() const {
  using enum FormulaToken::Kind;
  if (text_.size() > max_formula_bytes)
    refuse(text_.substr(max_formula_bytes), "a formula may have {} bytes; divide it among layers",
           max_formula_bytes);
  std::vector<FormulaToken> all;
  Count depth = 0;
  for (std::string_view rest = text_; !rest.empty();) {
    if (contains_any(rest.substr(0, 1), " \t\r#")) {
      rest.remove_prefix(rest[0] == '#' ? std::min(rest.find('\n'), rest.size()) : 1);
      continue;
    }
    const FormulaToken token = token_at(rest);
    rest.remove_prefix(token.text.size());
    depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    const bool at_start = all.empty() || all.back().kind == separator;
    // It could go on from the line before, or start a statement, and the two readings differ.
    if (token.text == "-" && !all.empty() && all.back().text == "\n")
      refuse(token.text,
             "a line may not start with -; put it at the end of the line before to go on, or write "
             "(-...) to start anew");
    const bool goes_on =
        depth > 0 || (!at_start && all.back().kind == symbol && all.back().text != ")");
    if (token.kind != separator || !(at_start || (token.text == "\n" && goes_on)))
      all.push_back(token);
  }
  if (!all.empty() && all.back().kind == separator) all.pop_back();
  all.push_back(
      {end, all.empty() ? text_.substr(0, 0) : all.back().text.substr(all.back().text.size())});
  return all;
}

std::string FormulaText::place_of(std::string_view part) const {
  const std::string_view before = text_.substr(0, part.data() - text_.data());
  const Count line = std::ranges::count(before, '\n') + 1;
  const std::string_view start = before.substr(before.rfind('\n') + 1);
  const Count column =
      1 + std::ranges::count_if(start, [](char byte) { return !U8_IS_TRAIL(byte); });
  std::string within =
      fmt::format("the formula of layer {}, line {}, column {}", layer_ + 1, line, column);
  if (origin_.file.empty()) return within;
  // TOML drops a line end that opens a text, so the file's line is counted from the text's end.
  const Count later_lines = std::ranges::count(text_.substr(before.size()), '\n');
  return fmt::format("{}, line {}: in {}", origin_.file,
                     std::max(origin_.last_line - later_lines, origin_.first_line), within);
}

}  // namespace halognn
