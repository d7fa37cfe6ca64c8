// Writes users' text as a CSV cell that stays text.
#pragma once

#include <string>
#include <string_view>

namespace halognn {

// Quotes as RFC 4180 does. An apostrophe goes before text that a spreadsheet would run as a
// formula.
inline std::string csv_cell(std::string_view text) {
  const bool negative_number = text.size() > 1 && text[0] == '-' &&
                               text.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  const bool formula = text.find_first_of("=+-@\t\r") == 0 && !negative_number;
  const bool quoted = text.find_first_of(",\"\r\n") != std::string_view::npos;
  std::string cell;
  if (quoted) cell += '"';
  if (formula) cell += '\'';
  for (const char byte : text) cell.append(byte == '"' ? 2 : 1, byte);
  if (quoted) cell += '"';
  return cell;
}

}  // namespace halognn
