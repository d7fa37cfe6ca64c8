// The one classifier of columns. It counts what the cells look like, and goes by most of them.
#pragma once

#include <string>

#include "datasets/columns/shown_number.h"
#include "datasets/import_options.h"
#include "datasets/input/line_reader.h"
#include "datasets/typed/cell.h"

namespace halognn {

enum class ColumnKind { empty, numbers, vectors, dates, texts };

// What a column's cells say about two rival readings, such as two decimal marks.
struct Votes {
  Count first = 0;  // Each counts the cells that have only that reading.
  Count second = 0;

  void add(const std::optional<double>& first_reading, const std::optional<double>& second_reading);
};

// Sets `words` to the entries of a cell such as "0.5, 1", "[0.5 1]" or "tensor([0.5, 1])". Returns
// their decimal mark.
char split_vector(std::string_view cell, char separator, Fields& words);

class ColumnSurvey {
 public:
  explicit ColumnSurvey(bool surely_dates) : surely_dates_(surely_dates) {}

  void see(const Cell& cell, char separator);

  [[nodiscard]] ColumnKind kind() const;
  // Whether their types say that the cells are names, whatever they look like: categories, lists of
  // strings, or strings of digits alone, such as postal codes.
  [[nodiscard]] bool are_names() const {
    return has_categories_ || has_string_lists_ || (codes_ > 0 && codes_ == filled());
  }
  [[nodiscard]] bool has_categories() const { return has_categories_; }
  [[nodiscard]] bool has_only_whole_numbers() const { return whole_ > 0 && whole_ == filled(); }
  [[nodiscard]] bool has_minus_signs() const { return has_minus_signs_; }
  // Of the first vector.
  [[nodiscard]] Count first_length() const { return first_length_; }
  [[nodiscard]] char separator() const { return separator_; }

  // The mark that the column's own cells prove. These three are `automatic` where there is doubt.
  [[nodiscard]] DecimalMark proven_mark() const;
  // `others` is what the table's other columns prove.
  [[nodiscard]] DecimalMark decimal_mark(DecimalMark others) const;
  [[nodiscard]] DateOrder date_order() const;
  // A cell that proves the mark, for messages.
  [[nodiscard]] const std::string& proof_of(DecimalMark mark) const {
    return mark == DecimalMark::comma ? comma_proof_ : point_proof_;
  }
  // Whether its cells such as "1,5" could as well be pairs of whole numbers.
  [[nodiscard]] bool may_be_pairs() const;

 private:
  [[nodiscard]] Count filled() const { return numbers_ + vectors_ + dates_ + texts_; }
  void see_text(std::string_view cell);
  void see_typed(const Cell& cell);
  void see_number(std::string_view cell, const ShownNumber& number);

  bool surely_dates_;
  char separator_ = ',';
  Count numbers_ = 0;
  Count vectors_ = 0;
  Count first_length_ = 0;
  Count dates_ = 0;
  Count texts_ = 0;
  Count missing_words_ = 0;  // Such as "none", which among text is a category.
  Count whole_ = 0;          // Numbers without any mark.
  Count divisible_ = 0;      // Numbers that could be cut into a vector's entries.
  Count codes_ = 0;          // Strings of digits.
  Votes marks_;              // Point, then comma.
  Votes orders_;             // Day first, then month first.
  std::string point_proof_;
  std::string comma_proof_;
  bool has_categories_ = false;
  bool has_string_lists_ = false;
  bool has_doubtful_point_ = false;
  bool has_doubtful_comma_ = false;
  bool has_sure_groups_ = false;  // As 1.234,5 shows.
  bool has_minus_signs_ = false;
  bool has_sure_fraction_ = false;  // As 1,05 or 1,5% shows.
};

}  // namespace halognn
