#include "datasets/labels/label_marks.h"

#include <array>
#include <cmath>
#include <set>

#include "base/numbers.h"
#include "datasets/columns/shown_number.h"
#include "datasets/input/marks.h"

namespace halognn {
namespace {

using Meaning = LabelValue::Meaning;

// People mean a class by these as often as they mean none.
bool says_unknown(std::string_view word) {
  return is_one_of(word, {"unknown", "unk", "missing", "unlabelled", "unlabeled", "undefined",
                          "unassigned", "unspecified", "unclassified", "not available", "not known",
                          "no label", "tbd", "nil", "nan", "??", "???"});
}

bool may_mean_none(std::string_view word) { return says_unknown(word) || is_missing(word); }

// As EU and APAC are, beside which NA is North America.
bool is_short_code(std::string_view word) {
  const bool capitals = !contains_any(word, "abcdefghijklmnopqrstuvwxyz");
  return word.size() <= (capitals ? 5 : 2) &&
         !is_one_of(word, {"yes", "no", "y", "n", "t", "f", "true", "false"});
}

// What programs put for no value: 99, -999, or -1 in an unsigned type.
bool is_filler(double number) {
  const double size = std::abs(number);
  return size >= 1e9 || number == -9 ||
         std::ranges::count(std::array{99., 999., 9999., 99999., 999999., 127., 128., 255., 32767.,
                                       32768., 65535.},
                            size) > 0;
}

}  // namespace

std::optional<double> label_number(std::string_view text) {
  const bool padded = text.size() > 1 && text[0] == '0' && text[1] != '.' && text[1] != ',';
  const bool grouped = text.size() > 4 && text[text.size() - 4] == ',' && text[0] != '0';
  if (padded || grouped) return std::nullopt;
  const auto number = parse_number(text) ? parse_number(text) : parse_number(text, ',');
  return number && std::abs(*number) < 0x1p53 ? number : std::nullopt;
}

std::optional<double> label_amount(std::string_view text, bool decimal_comma) {
  if (const auto number = decimal_comma ? std::nullopt : label_number(text)) return number;
  const bool padded = text.size() > 1 && text[0] == '0' && std::isdigit(text[1]) != 0;
  const auto shown = padded ? std::nullopt : parse_shown_number(text);
  if (!shown) return std::nullopt;
  return !shown->with_point || (decimal_comma && shown->with_comma) ? shown->with_comma
                                                                    : shown->with_point;
}

bool are_numbers(const std::vector<LabelValue>& values) {
  bool any = false;
  for (const LabelValue& value : values) {
    if (value.meaning != Meaning::a_class || may_mean_none(value.name)) continue;
    if (!label_number(value.name)) return false;
    any = true;
  }
  return any;
}

void judge_words(std::vector<LabelValue>& values) {
  const bool among_numbers = are_numbers(values);
  Count others = 0;
  Count codes = 0;
  for (const LabelValue& value : values) {
    if (value.meaning != Meaning::a_class || may_mean_none(value.name)) continue;
    ++others;
    codes += is_short_code(value.name) ? 1 : 0;
  }
  const bool among_codes = 10 * codes >= 9 * others;
  const bool among_signs = std::ranges::count(values, "+", &LabelValue::name) > 0;
  for (LabelValue& value : values) {
    if (value.meaning != Meaning::a_class || !may_mean_none(value.name)) continue;
    if (among_numbers && !says_unknown(value.name)) {
      value.meaning = Meaning::none;
    } else if (!(value.name == "NA" && among_codes) && !(value.name == "-" && among_signs)) {
      value.meaning = Meaning::doubtful;
    }
  }
}

void judge_numbers(std::vector<LabelValue>& values, bool from_array) {
  constexpr double torch_mark = -100;  // PyTorch's losses ignore this label.
  const auto number_in = [](const LabelValue& value) {
    return value.meaning == Meaning::a_class ? parse_number(value.name) : std::nullopt;
  };
  std::set<double> others;
  bool has_words = false;
  for (const LabelValue& value : values) {
    const auto number = number_in(value);
    has_words |= !number && value.meaning == Meaning::a_class;
    if (number && *number != -1 && *number != torch_mark && !is_filler(*number))
      others.insert(*number);
  }
  const bool is_signed = !others.empty() && *others.begin() < 0;
  const double largest = others.empty() ? 0 : std::max(*others.rbegin(), -*others.begin());
  const auto meaning_of = [&](double number) {
    if (number == torch_mark && !is_signed)
      return others.contains(-torch_mark) ? Meaning::doubtful : Meaning::none;
    if (number != -1)
      return is_filler(number) && std::abs(number) > 2 * largest ? Meaning::doubtful
                                                                 : Meaning::a_class;
    if (has_words) return Meaning::doubtful;
    if (is_signed || others == std::set{1.0}) return Meaning::a_class;
    return largest > 1 || others.empty() || from_array ? Meaning::none : Meaning::doubtful;
  };
  for (LabelValue& value : values) {
    if (const auto number = number_in(value)) value.meaning = meaning_of(*number);
  }
}

}  // namespace halognn
