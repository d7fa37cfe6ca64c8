// Cuts a formula into tokens, and says where in it a fault lies.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace halognn {

inline constexpr std::size_t max_formula_bytes = 4000;

// Where a formula was written. It serves only messages, so it takes no part in comparisons.
struct FormulaOrigin {
  std::string file;  // Empty if it came from a flag or a stored model.
  Count first_line = 0;
  Count last_line = 0;

  bool operator==(const FormulaOrigin& /*other*/) const { return true; }
};

struct FormulaToken {
  enum class Kind { name, number, text, symbol, separator, end };

  Kind kind;
  std::string_view text;  // A part of the formula, with any quotes.
};

class FormulaText {
 public:
  // `layer` counts from 0. The text must outlive this.
  FormulaText(std::string_view text, Count layer, FormulaOrigin origin)
      : text_(text), layer_(layer), origin_(std::move(origin)) {}

  // A line end separates statements, unless it is within parentheses or follows an operator.
  [[nodiscard]] std::vector<FormulaToken> tokens() const;

  // `part` lies within the formula.
  template <class... Args>
  [[noreturn]] void refuse(std::string_view part, fmt::format_string<Args...> cause,
                           Args&&... args) const {
    throw InputError("{}: {}", place_of(part), fmt::format(cause, std::forward<Args>(args)...));
  }

 private:
  [[nodiscard]] FormulaToken token_at(std::string_view rest) const;
  [[nodiscard]] std::string place_of(std::string_view part) const;

  std::string_view text_;
  Count layer_;
  FormulaOrigin origin_;
};

}  // namespace halognn
