// Helpers for UTF-8 text.
#pragma once

#include <strings.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace halognn {

bool is_utf8(std::string_view text);
// Spells out bytes that are not UTF-8, and the control codes that are not in `kept_codes`. The
// latter get JSON's escapes, so that JSON still reads the same.
std::string escaped(std::string_view text, std::string_view kept_codes);
std::string lower_case(std::string_view text);
// In Unicode's NFC, where an accented letter has one spelling.
std::string composed(std::string_view text);
// Texts that differ only in letter case, accents' spelling or letters' width fold alike.
std::string folded(std::string_view text);

// There is one more piece than there are separators, so some may be empty.
std::vector<std::string_view> pieces_of(std::string_view text, char separator);
// Of the `candidates`, which must not be empty, the one that the fewest edits make of the word.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

inline std::string_view trimmed(std::string_view text, std::string_view junk = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
  return text.substr(0, text.find_last_not_of(junk) + 1);
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool contains_any(std::string_view text, std::string_view bytes) {
  return text.find_first_of(bytes) != std::string_view::npos;
}

// Whether the text is one of these ASCII words, in any letter case.
inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): both have that size.
    const auto is_same = [&] { return strncasecmp(word.data(), text.data(), word.size()) == 0; };
    return word.size() == text.size() && (word.empty() || is_same());
  });
}

// The last place up to `at` where the text can be cut between two letters.
inline std::size_t letter_start(std::string_view text, std::size_t at) {
  if (at >= text.size()) return text.size();
  while (at > 0 && U8_IS_TRAIL(text[at])) --at;
  return at;
}

}  // namespace halognn
