#include "datasets/columns/survey.h"

#include <cmath>

#include "base/numbers.h"
#include "datasets/columns/shown_date.h"
#include "datasets/input/marks.h"

namespace halognn {
namespace {

// Zero for other text. A list in square brackets need only be mostly numbers, so that a spoilt one
// is refused.
Count vector_length(std::string_view cell, char separator) {
  if (!contains_any(cell.substr(0, 1), "0123456789+-.[({") && !cell.ends_with(')')) return 0;
  Fields words;
  const char mark = split_vector(cell, separator, words);
  const Count length = std::ssize(words);
  const Count numbers = std::ranges::count_if(
      words, [&](std::string_view word) { return parse_number(word, mark).has_value(); });
  const bool is_vector = numbers == length
                             ? length > 1 || contains_any(cell, "[{")
                             : contains(cell, "[") && numbers > 1 && 2 * numbers >= length;
  return is_vector ? length : 0;
}

// Such as -0.25, which most cells of a large table are. It is quicker to tell than to read.
bool has_plain_fraction(std::string_view cell) {
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  const auto* point =
      std::find_if_not(cell.begin() + (cell.starts_with('-') ? 1 : 0), cell.end(), is_digit);
  const auto places = cell.end() - point - 1;
  return places > 1 && places != 3 && *point == '.' && std::all_of(point + 1, cell.end(), is_digit);
}

}  // namespace

void Votes::add(const std::optional<double>& first_reading,
                const std::optional<double>& second_reading) {
  if (first_reading.has_value() != second_reading.has_value()) ++(first_reading ? first : second);
}

char split_vector(std::string_view cell, char separator, Fields& words) {
  if (const std::size_t open = cell.find("(["), close = cell.rfind(']');
      open != std::string_view::npos && close != std::string_view::npos && close > open)
    cell = cell.substr(open, close - open);
  // In "0,5 0,25" the commas are decimal, and in "0.5,0.25" and "1, 2" they separate.
  const bool commas_are_decimal = separator != ',' && contains_any(cell, " ;|") &&
                                  !contains(cell, ".") && !contains(cell, ", ");
  split_words(cell, words, commas_are_decimal ? " ;|\t\r\n[](){}" : " ,;|\t\r\n[](){}");
  // NumPy 2 prints a list's numbers as np.float64(0.5).
  if (contains(cell, "np."))
    std::erase_if(words, [](std::string_view word) { return word.starts_with("np."); });
  return commas_are_decimal ? ',' : '.';
}

void ColumnSurvey::see(const Cell& cell, char separator) {
  separator_ = separator;
  has_categories_ |= cell.type.is_category;
  if (!cell.is_text()) return see_typed(cell);
  if (cell.type.value == ValueType::string && !cell.bytes.empty() &&
      cell.bytes.find_first_not_of("0123456789") == std::string_view::npos)
    ++codes_;
  see_text(cell.bytes);
}

void ColumnSurvey::see_typed(const Cell& cell) {
  if (cell.is_date()) {
    ++dates_;
  } else if (cell.is_vector()) {
    if (!cell.bytes.empty() && vectors_++ == 0)
      first_length_ = std::ssize(cell.bytes) / cell.type.width();
  } else if (cell.type.is_list) {
    has_string_lists_ = true;
    ++texts_;
  } else if (cell.is_number() && !surely_dates_) {
    const double number = cell.number();
    ++numbers_;
    whole_ += number == std::trunc(number) && cell.type.value != ValueType::truth ? 1 : 0;
    // Saved as text, it would have a point.
    marks_.first += cell.type.has_floats() ? 1 : 0;
  } else {
    see_text(cell.text());
  }
}

void ColumnSurvey::see_text(std::string_view cell) {
  if (!point_proof_.empty() && has_plain_fraction(cell)) {
    ++numbers_;
    ++marks_.first;
    has_minus_signs_ |= cell[0] == '-';
  } else if (const auto number = surely_dates_ ? std::nullopt : parse_shown_number(cell)) {
    if (!std::isnan(number->with_point.value_or(0))) see_number(cell, *number);
  } else if (is_missing(cell) || cell == "[]" || cell.starts_with("0000-00-00")) {
    missing_words_ += is_surely_missing(cell) ? 0 : 1;
  } else if (parse_truth(cell)) {
    ++numbers_;
  } else if (const auto date = parse_shown_date(cell, surely_dates_)) {
    ++dates_;
    orders_.add(date->day_first, date->month_first);
  } else if (const Count length = vector_length(cell, separator_); length > 0) {
    if (vectors_++ == 0) first_length_ = length;
  } else {
    ++texts_;
  }
}

void ColumnSurvey::see_number(std::string_view cell, const ShownNumber& number) {
  ++numbers_;
  has_minus_signs_ |= cell[0] == '-';
  marks_.add(number.with_point, number.with_comma);
  if ((number.with_point == number.with_comma && !contains(cell, ":")) || cell.ends_with(".0"))
    ++whole_;
  const bool has_comma = contains(cell, ",");
  if (number.with_point && !number.with_comma && point_proof_.empty()) point_proof_ = cell;
  if (has_comma || contains(cell, " ")) ++divisible_;
  if (number.with_point && number.with_comma) {
    if (number.with_point != number.with_comma)
      (has_comma ? has_doubtful_comma_ : has_doubtful_point_) = true;
  } else if (number.with_comma) {
    if (comma_proof_.empty()) comma_proof_ = cell;
    has_sure_groups_ |= contains(cell, ".");
    has_sure_fraction_ |= !number.unit.empty() || (contains(cell, ",0") && !cell.ends_with(",0"));
  }
}

ColumnKind ColumnSurvey::kind() const {
  if (filled() == 0) return missing_words_ > 0 ? ColumnKind::texts : ColumnKind::empty;
  if (2 * texts_ >= filled()) return ColumnKind::texts;
  if (dates_ > numbers_ + vectors_) return ColumnKind::dates;
  return vectors_ > 0 && vectors_ >= numbers_ - divisible_ ? ColumnKind::vectors
                                                           : ColumnKind::numbers;
}

DecimalMark ColumnSurvey::proven_mark() const {
  if (marks_.first + marks_.second == 0) return DecimalMark::automatic;
  return marks_.first >= marks_.second ? DecimalMark::point : DecimalMark::comma;
}

DecimalMark ColumnSurvey::decimal_mark(DecimalMark others) const {
  using enum DecimalMark;
  // Programs write points wherever they are, so 8.000 among 1,5 and 0,25 may be a stray 8.
  if (proven_mark() == comma && has_doubtful_point_ && !has_sure_groups_) return automatic;
  if (proven_mark() != automatic) return proven_mark();
  if (others != automatic) return others;
  if (has_doubtful_comma_ && has_doubtful_point_) return automatic;
  // Spreadsheets turn to semicolons where commas are their decimal mark.
  if (has_doubtful_comma_) return separator_ == ';' ? comma : separator_ == ',' ? point : automatic;
  return has_doubtful_point_ && separator_ == ';' && whole_ > 0 ? automatic : point;
}

bool ColumnSurvey::may_be_pairs() const {
  return separator_ == ',' && proven_mark() == DecimalMark::comma && whole_ == 0 &&
         !has_sure_groups_ && !has_sure_fraction_;
}

DateOrder ColumnSurvey::date_order() const {
  if (orders_.first + orders_.second == 0) return DateOrder::automatic;
  return orders_.first >= orders_.second ? DateOrder::dmy : DateOrder::mdy;
}

}  // namespace halognn
