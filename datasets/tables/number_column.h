// A column of numbers, or of vectors of them, written with decimal points or decimal commas.
#pragma once

#include <string>
#include <vector>

#include "datasets/input/line_reader.h"
#include "datasets/tables/table.h"
#include "graph/node_data.h"

namespace halognn {

// One table's way with decimals. "1,234" and "1.234" each have two readings, so what its cells show
// is weighed once all are read.
class DecimalMarks {
 public:
  // Returns nothing if the cell is not one number.
  std::optional<double> parse(std::string_view cell, const Batch& batch, Count row);
  void add(const DecimalMarks& other);
  void require_one_reading() const;

 private:
  // Each is the first such cell, with its place.
  std::string point_;
  std::string comma_;
  bool comma_is_surely_decimal_ = false;
  bool point_is_surely_decimal_ = false;
  bool has_whole_numbers_ = false;
  std::string doubtful_point_;  // Of a column such as 1.026 and 364.
};

class NumberColumn {
 public:
  NumberColumn(Count index, std::string name) : index_(index), name_(std::move(name)) {}

  // Returns the cells' numbers. They mean nothing unless the column turns out sound.
  std::vector<float> read(const Batch& batch, std::span<const Count> rows);

  [[nodiscard]] Count index() const { return index_; }
  // Most of its cells that are not blank are numbers.
  [[nodiscard]] bool is_numeric() const { return numbers_ > texts_; }
  // The first cell that is a number only to a person, with its place.
  [[nodiscard]] const std::string& first_formatted() const { return first_formatted_; }
  // Refuses the first cell that is not finite numbers, as many as the others.
  void require_sound(const char* remedy) const;
  [[nodiscard]] const DecimalMarks& marks() const { return marks_; }
  [[nodiscard]] Count width() const { return width_; }
  [[nodiscard]] bool has_one_number_a_row() const { return width_ == 1 && first_fault_.empty(); }

 private:
  void read_cell(const Batch& batch, Count row);
  bool parse_cell(std::string_view cell, const Batch& batch, Count row);
  bool parse_vector(std::string_view cell, const Batch& batch, Count row);

  Count index_;
  std::string name_;
  DecimalMarks marks_;
  Count width_ = 0;
  std::vector<float> values_;  // Of one batch.
  Count numbers_ = 0;
  Count texts_ = 0;
  std::string first_fault_;
  std::string first_vector_;
  std::string first_formatted_;
  bool surely_vectors_ = false;
  Fields words_;
};

}  // namespace halognn
