// Small helpers for ASCII text.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace halognn {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

inline std::string_view trimmed(std::string_view text, std::string_view junk = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
  return text.substr(0, text.find_last_not_of(junk) + 1);
}

}  // namespace halognn
