#include "datasets/columns/value_reader.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/columns/shown_date.h"
#include "datasets/features.h"
#include "datasets/input/marks.h"

namespace halognn {

ValueReader::ValueReader(ColumnKind kind, const ColumnSurvey& survey, const TableOptions& options,
                         Habits others, const char* remedy)
    : kind_(kind),
      survey_(&survey),
      remedy_(remedy),
      mark_(options.decimal_mark == DecimalMark::automatic ? survey.decimal_mark(others.mark)
                                                           : options.decimal_mark),
      order_(options.date_order == DateOrder::automatic ? survey.date_order() : options.date_order),
      is_order_given_(options.date_order != DateOrder::automatic),
      may_be_pairs_(options.decimal_mark == DecimalMark::automatic && survey.may_be_pairs() &&
                    others.mark != DecimalMark::comma) {
  if (order_ == DateOrder::automatic) order_ = others.order;
}

void ValueReader::reject(const Place& place, std::string_view cell,
                         std::string_view problem) const {
  throw InputError("{}: {} {}, or {}", place(), quote(cell), problem, remedy_);
}

float ValueReader::rounded(double value, const Cell& cell, const Place& place) {
  const float result = to_float32(value);
  if (std::isinf(result)) reject(place, cell.text(), "is not a finite float32 number; correct it");
  largest_ = std::max(largest_, std::abs(result));
  return result;
}

void ValueReader::read(const Cell& cell, const Place& place, std::vector<float>& values) {
  if (kind_ == ColumnKind::vectors) return read_vector(cell, place, values);
  values.push_back(rounded(read_value(cell, place), cell, place));
}

double ValueReader::read_value(const Cell& cell, const Place& place) {
  const bool are_dates = kind_ == ColumnKind::dates;
  if (are_dates ? cell.is_date() : cell.is_number()) return cell.number();
  const auto read_text = [&](std::string_view text) {
    return are_dates ? read_date(text, place) : read_number(text, place);
  };
  return cell.is_text() ? read_text(cell.bytes) : read_text(cell.text());
}

// Amounts in two currencies do not compare, and beside 12% a bare 47 may be a share or not.
void ValueReader::require_one_unit(const ShownNumber& number, std::string_view cell,
                                   const Place& place) {
  if (number.unit.empty()) {
    if (first_without_unit_.empty() && number.with_point != 0) first_without_unit_ = cell;
  } else if (unit_.empty()) {
    unit_ = number.unit;
    first_with_unit_ = cell;
  }
  if (unit_.empty()) return;
  const bool clashes = !number.unit.empty() && number.unit != unit_;
  if (!clashes && (unit_ != "%" || first_without_unit_.empty())) return;
  reject(
      place, cell,
      fmt::format("has another unit than {}; give the column one",
                  quote(clashes || number.unit.empty() ? first_with_unit_ : first_without_unit_)));
}

double ValueReader::read_number(std::string_view cell, const Place& place) {
  const auto number = parse_shown_number(cell);
  if (!number) {
    if (is_missing(cell) || cell == "[]") return NAN;
    if (const auto truth = parse_truth(cell)) return *truth ? 1 : 0;
    if (survey_->kind() != ColumnKind::numbers)
      reject(place, cell, "is not a number, as the column must be; correct it");
    reject(place, cell,
           contains_any(cell, ",;|[") ? "is not one number, as most of the column is, and lists "
                                        "must all have one length; correct it"
                                      : "is not a number, as most of the column is; correct it");
  }
  if (std::isnan(number->with_point.value_or(0))) return NAN;
  if (number->bracketed && survey_->has_minus_signs())
    reject(place, cell, "has brackets, where others have minus signs; correct it");
  require_one_unit(*number, cell, place);
  if (number->with_point == number->with_comma) return number->with_point.value_or(NAN);
  if (may_be_pairs_) {
    reject(place, cell,
           "may be one number or several; pass --decimal-mark comma, put vectors in brackets");
  }
  const bool has_both = number->with_point && number->with_comma;
  const DecimalMark mark = mark_ == DecimalMark::automatic ? survey_->proven_mark() : mark_;
  const std::string& proof = survey_->proof_of(mark);
  if (has_both && mark_ == DecimalMark::automatic) {
    reject(place, cell,
           fmt::format("may have a decimal mark or one between thousands{}; pass --decimal-mark "
                       "point or comma",
                       mark == DecimalMark::automatic ? "" : ", beside " + quote(proof)));
  }
  if (const auto value = mark == DecimalMark::comma ? number->with_comma : number->with_point)
    return *value;
  reject(
      place, cell,
      fmt::format("needs a decimal {}, and {} a {}; correct it",
                  mark == DecimalMark::comma ? "point" : "comma",
                  proof.empty() ? "--decimal-mark names" : quote(proof) + " has", name_of(mark)));
}

double ValueReader::read_date(std::string_view cell, const Place& place) const {
  if (is_missing(cell) || cell.starts_with("0000-00-00")) return NAN;
  const auto date = parse_shown_date(cell, true);
  if (!date) reject(place, cell, "is not a date such as 2024-01-31; correct it");
  if (date->lacks_century && !is_order_given_) {
    reject(place, cell,
           "has no century; write it as 2024-01-31, pass --date-order dmy or mdy to take years "
           "from 1969 to 2068");
  }
  if (order_ == DateOrder::automatic && date->day_first != date->month_first)
    reject(place, cell, "may start with the day or the month; pass --date-order dmy or mdy");
  if (const auto days = order_ == DateOrder::mdy ? date->month_first : date->day_first)
    return *days;
  reject(place, cell, "has its day and month in another order than the other dates; correct it");
}

void ValueReader::read_vector(const Cell& cell, const Place& place, std::vector<float>& values) {
  const Count before = std::ssize(values);
  if (cell.is_vector()) {
    cell.for_each_entry(
        [&](const Cell& entry) { values.push_back(rounded(entry.number(), entry, place)); });
  } else {
    read_text_vector(cell.text(), place, values);
  }
  const Count length = std::ssize(values) - before;
  if (length == 0 || length == survey_->first_length()) return;
  reject(
      place, cell.text(),
      fmt::format("is a list of length {}, and another has {}; give them one length, {}", length,
                  survey_->first_length(),
                  cell.is_vector() ? "say with --categorical that it lists categories"
                                   : "turn lists of indices into a sparse matrix for --features"));
}

void ValueReader::read_text_vector(std::string_view cell, const Place& place,
                                   std::vector<float>& values) {
  if (is_missing(cell)) return;
  const char mark = split_vector(cell, survey_->separator(), words_);
  for (const std::string_view word : words_) {
    if (word == "...") {
      reject(place, cell,
             "was cut short with \"...\" when it was saved; save vectors with tolist(), give them "
             "to --features as .npy");
    }
    const auto value = is_missing(word) ? NAN : parse_number(word, mark);
    if (!value) reject(place, word, "in a vector is not a number; correct it");
    values.push_back(rounded(*value, Cell{word}, place));
  }
}

void ValueReader::finish(const std::string& what) const {
  if (largest_ == underflowed) reject_underflow(what);
}

}  // namespace halognn
