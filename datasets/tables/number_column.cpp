#include "datasets/tables/number_column.h"

#include <cmath>
#include <regex>

#include "base/error.h"
#include "datasets/input/numbers.h"

namespace halognn {
namespace {

constexpr std::size_t longest_grouped_number = 40;

// Such as 1,234 or 1.234.567,8 or 1 234.
bool has_thousands_marks(std::string_view cell) {
  static const std::regex grouped(R"([-+]?[1-9]\d{0,2}([,. ]\d{3})+([,.]\d+)?)");
  return cell.size() <= longest_grouped_number &&
         std::regex_match(cell.begin(), cell.end(), grouped);
}

bool has(std::string_view text, std::string_view any_of) {
  return text.find_first_of(any_of) != std::string_view::npos;
}

// Such as 5%, $3, (1.5) or 1'026, but not a date.
bool is_formatted_number(std::string_view cell) {
  const auto is_letter = [](char byte) { return (byte | 32) >= 'a' && (byte | 32) <= 'z'; };
  return has(cell, "0123456789") && std::ranges::none_of(cell, is_letter) &&
         !has(cell.substr(1), "-/:");
}

std::string cited(std::string_view cell, const Batch& batch, Count row) {
  return fmt::format("{}: {}", batch.place(row), quote(cell));
}

}  // namespace

std::optional<double> DecimalMarks::parse(std::string_view cell, const Batch& batch, Count row) {
  if (const auto value = parse_number(cell)) {
    if (point_is_surely_decimal_) return value;
    const bool has_point = has(cell, ".");
    has_whole_numbers_ |= !has_point;
    if (has_point && point_.empty()) point_ = cited(cell, batch, row);
    if (has_point)
      point_is_surely_decimal_ = batch.separator() != ';' || !has_thousands_marks(cell);
    if (has_whole_numbers_ && doubtful_point_.empty()) doubtful_point_ = point_;
    return value;
  }
  const auto value = batch.separator() == ',' ? std::nullopt : parse_number(cell, ',');
  if (!value) return std::nullopt;
  if (comma_.empty()) comma_ = cited(cell, batch, row);
  // Spreadsheets turn to semicolons because commas are their decimal mark.
  comma_is_surely_decimal_ =
      comma_is_surely_decimal_ || batch.separator() == ';' || !has_thousands_marks(cell);
  return value;
}

void DecimalMarks::add(const DecimalMarks& other) {
  if (point_.empty()) point_ = other.point_;
  if (comma_.empty()) comma_ = other.comma_;
  comma_is_surely_decimal_ |= other.comma_is_surely_decimal_;
  point_is_surely_decimal_ |= other.point_is_surely_decimal_;
  if (doubtful_point_.empty()) doubtful_point_ = other.doubtful_point_;
}

void DecimalMarks::require_one_reading() const {
  if (!comma_.empty() && !point_.empty()) {
    throw InputError(
        "{} has a comma, and {} a point; use one decimal mark, and none between thousands", comma_,
        point_);
  }
  if (!doubtful_point_.empty() && !point_is_surely_decimal_) {
    throw InputError(
        "{} may have a decimal point or one between thousands; remove such marks, or separate the "
        "cells with commas",
        doubtful_point_);
  }
  if (!comma_.empty() && !comma_is_surely_decimal_) {
    throw InputError(
        "{} may have a decimal comma or one between thousands; save it with decimal points alone",
        comma_);
  }
}

bool NumberColumn::parse_vector(std::string_view cell, const Batch& batch, Count row) {
  const std::string_view inside = trimmed(cell, "[](){}");
  // In "0,5 0,25" the commas are decimal, and in "0.5,0.25" and "1, 2" they separate.
  const bool commas_are_decimal = batch.separator() != ',' && has(inside, " ;|") &&
                                  !has(inside, ".") && inside.find(", ") == std::string_view::npos;
  split_words(inside, words_, commas_are_decimal ? " ;|\t\r\n" : " ,;|\t\r\n");
  for (const std::string_view word : words_) {
    const auto value = commas_are_decimal ? marks_.parse(word, batch, row) : parse_number(word);
    if (!value) return false;
    values_.push_back(static_cast<float>(*value));
  }
  if (words_.size() == 1 && cell.starts_with('('))
    return false;  // Accountants mean a negative number.
  if (first_vector_.empty()) first_vector_ = cited(cell, batch, row);
  surely_vectors_ = surely_vectors_ || !(parse_number(cell, ',') || has_thousands_marks(cell));
  return !words_.empty();
}

bool NumberColumn::parse_cell(std::string_view cell, const Batch& batch, Count row) {
  if (const auto value = marks_.parse(cell, batch, row)) {
    values_.push_back(static_cast<float>(*value));
  } else if (const auto truth = parse_truth(cell)) {
    values_.push_back(*truth ? 1 : 0);
  } else {
    return parse_vector(cell, batch, row);
  }
  return true;
}

std::vector<float> NumberColumn::read(const Batch& batch, std::span<const Count> rows) {
  for (const Count row : rows) read_cell(batch, row);
  return std::exchange(values_, {});
}

void NumberColumn::read_cell(const Batch& batch, Count row) {
  const std::string_view cell = trimmed(batch.cell(row, index_));
  const Count before = std::ssize(values_);
  const bool parsed = parse_cell(cell, batch, row);
  const Count width = std::ssize(values_) - before;
  const bool finite = parsed && std::all_of(values_.begin() + before, values_.end(),
                                            [](float value) { return std::isfinite(value); });
  if (finite || !is_missing_number(cell)) ++(parsed ? numbers_ : texts_);
  if (!parsed && first_formatted_.empty() && is_formatted_number(cell))
    first_formatted_ = cited(cell, batch, row);
  if (finite && width_ == 0) width_ = width;
  if (first_fault_.empty() && (!finite || width != width_)) {
    first_fault_ = fmt::format("{}, column {}: {} {}", batch.place(row), quote(name_), quote(cell),
                               finite ? fmt::format("reads as {} number(s) where earlier rows have "
                                                    "{}, as a comma in a number can cause",
                                                    width, width_)
                                      : "is not a finite float32 number");
  }
  if (!first_fault_.empty()) values_.clear();
}

void NumberColumn::require_sound(const char* remedy) const {
  if (!first_fault_.empty()) throw InputError("{}; correct it, or {}", first_fault_, remedy);
  if (!first_vector_.empty() && !surely_vectors_) {
    throw InputError(
        "{} in column {} may be one number or several; write a number with a decimal point alone, "
        "and a vector in brackets",
        first_vector_, quote(name_));
  }
}

}  // namespace halognn
