#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>

#include <numeric>
#include <utility>

#include "base/ids.h"

namespace halognn {
namespace {

template <class Change>
std::string changed(std::string_view text, Change change) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is passed too.
  change(icu::StringPiece(text.data(), narrow<std::int32_t>(text.size())), sink, status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  return result;
}

std::string in_form(std::string_view text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  return changed(text, [&](icu::StringPiece from, icu::ByteSink& to, UErrorCode& status) {
    if (const auto* normaliser = form(status))
      normaliser->normalizeUTF8(0, from, to, nullptr, status);
  });
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t at = 1; at < costs.size(); ++at) {
      const std::size_t replaced =
          std::exchange(diagonal, costs[at]) + (letter == to[at - 1] ? 0 : 1);
      costs[at] = std::min({replaced, costs[at] + 1, costs[at - 1] + 1});
    }
  }
  return costs.back();
}

}  // namespace

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is passed too.
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), narrow<std::int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string escaped(std::string_view text, std::string_view kept_codes) {
  std::string shown;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    UChar32 letter = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): within ICU's macro.
    U8_NEXT(bytes, at, text.size(), letter);
    const std::string_view spelling = text.substr(start, at - start);
    if (letter < 0) {
      shown += fmt::format("\\x{:02x}", fmt::join(bytes + start, bytes + at, "\\x"));
    } else if (u_charType(letter) == U_CONTROL_CHAR && !contains(kept_codes, spelling)) {
      shown += fmt::format("\\u{:04x}", letter);
    } else {
      shown += spelling;
    }
  }
  return shown;
}

std::string lower_case(std::string_view text) {
  return changed(text, [](icu::StringPiece from, icu::ByteSink& to, UErrorCode& status) {
    icu::CaseMap::utf8ToLower("", 0, from, to, nullptr, status);
  });
}

std::string composed(std::string_view text) {
  return in_form(text, icu::Normalizer2::getNFCInstance);
}

std::string folded(std::string_view text) {
  return in_form(text, icu::Normalizer2::getNFKCCasefoldInstance);
}

std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  return std::ranges::min(candidates, {}, [&](const std::string& candidate) {
    return edit_distance(word.substr(0, 64), candidate);
  });
}

}  // namespace halognn
