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

// An apostrophe goes before text that a spreadsheet would run as a formula.
inline std::string csv_cell(std::string_view text) {
  const std::string_view start = trimmed(text, "\t\r\n");
  if (start.find_first_of("=+-@") != 0) return raw_csv_cell(text);
  const bool number = start.find_first_of("0123456789.") == 1 && parse_number(start);
  return raw_csv_cell(number ? std::string(text) : '\'' + std::string(text));
}

}  // namespace halognn
