// Words that stand in a cell for a truth value, or for no value.
#pragma once

#include <optional>

#include "base/text.h"

namespace halognn {

inline std::optional<bool> parse_truth(std::string_view text) {
  if (is_one_of(text, {"true"})) return true;
  return is_one_of(text, {"false"}) ? std::optional(false) : std::nullopt;
}

// What a spreadsheet leaves in a failed cell, such as #N/A or #DIV/0!.
inline bool is_error_cell(std::string_view text) {
  return text.starts_with('#') && (is_one_of(text, {"#n/a", "#nv"}) ||
                                   (text.size() > 3 && (text.back() == '!' || text.back() == '?') &&
                                    !contains_any(text, "abcdefghijklmnopqrstuvwxyz ")));
}

// What programs write for no value, and nobody means as a name. NAN is an airport, and Nat a
// person.
inline bool is_surely_missing(std::string_view text) {
  return text == "nan" || text == "NaN" || text == "NaT" ||
         is_one_of(text,
                   {"", "n/a", "#n/a", "#nv", "<na>", "null", "(null)", "\\n", "?", "(blank)"});
}

// Among numbers or dates these mean no value too. Among text they may be ordinary words.
inline bool is_missing(std::string_view text) {
  return is_surely_missing(text) ||
         is_one_of(text, {"na", "n.a.", "none", "missing", "unknown", "-", "--", ".", "–", "—"});
}

}  // namespace halognn
