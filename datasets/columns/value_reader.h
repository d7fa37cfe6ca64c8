// Reads each cell of a column of numbers, vectors or dates in the way that most of them show.
#pragma once

#include "datasets/columns/survey.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// What other columns, or an earlier import, say where a column does not.
struct Habits {
  DecimalMark mark;
  DateOrder order;
};

class ValueReader {
 public:
  // `remedy` ends each refusal.
  ValueReader(ColumnKind kind, const ColumnSurvey& survey, const TableOptions& options,
              Habits others, const char* remedy);

  // Appends the cell's values, with NaN for an unknown one. A vector without a value appends none.
  void read(const Cell& cell, const Place& place, std::vector<float>& values);
  // A cell of a column of numbers or of dates, with all its digits.
  double read_value(const Cell& cell, const Place& place);
  // Refuses a column that a float32 would turn into zeros.
  void finish(const std::string& what) const;

 private:
  double read_number(std::string_view cell, const Place& place);
  [[nodiscard]] double read_date(std::string_view cell, const Place& place) const;
  void read_vector(const Cell& cell, const Place& place, std::vector<float>& values);
  void read_text_vector(std::string_view cell, const Place& place, std::vector<float>& values);
  void require_one_unit(const ShownNumber& number, std::string_view cell, const Place& place);
  float rounded(double value, const Cell& cell, const Place& place);
  [[noreturn]] void reject(const Place& place, std::string_view cell,
                           std::string_view problem) const;

  ColumnKind kind_;
  const ColumnSurvey* survey_;
  const char* remedy_;
  DecimalMark mark_;
  DateOrder order_;
  bool is_order_given_;
  bool may_be_pairs_;
  float largest_ = 0;
  std::string unit_;
  std::string first_with_unit_;
  std::string first_without_unit_;
  Fields words_;
};

}  // namespace halognn
