// Writes users' text as a CSV cell that stays text.
#pragma once

#include <string>
#include <string_view>

#include "base/numbers.h"
#include "base/text.h"

namespace halognn {

// Quotes as RFC 4180 does, and also where a reader might trim the text or split it at a semicolon.
inline std::string raw_csv_cell(std::string_view text) {
  if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos && trimmed(text) == text)
    return std::string(text);
  std::string cell = "\"";
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

// An apostrophe goes before text that a spreadsheet could run as a formula. It cannot run a number,
// nor a sign or @ before a plain name, and those must come back as given for a join to find them.
inline std::string csv_cell(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte >= 0x80 || byte == ' ' || byte == '_' || byte == '.' ||
           byte == '-';
  };
  const bool is_safe =
      trimmed(text, " \t\r\n\v\f").find_first_of("=+-@") != 0 ||
      (text.find_first_of("+-@") == 0 && std::ranges::all_of(text.substr(1), is_plain)) ||
      parse_number(text);
  return raw_csv_cell(is_safe ? std::string(text) : '\'' + std::string(text));
}

}  // namespace halognn
