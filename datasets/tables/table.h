// A table in one or several files, as batches of rows under one header.
#pragma once

#include <deque>
#include <functional>

#include "base/notify.h"
#include "datasets/input/csv_reader.h"
#include "datasets/input/source.h"
#include "datasets/tables/layout.h"

namespace halognn {

// Rows of one file. None is blank, and each has every column.
class Batch {
 public:
  [[nodiscard]] Count size() const { return std::ssize(kept_); }
  [[nodiscard]] std::string_view cell(Count row, Count column) const {
    return rows_->cell(kept_[row], places_[column]);
  }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] Count line(Count row) const { return rows_->line(kept_[row]); }
  [[nodiscard]] std::string place(Count row) const;

 private:
  friend class Table;

  std::string file_;
  char separator_ = ',';
  std::vector<Count> places_;  // Of the table's columns in this file.
  const Rows* rows_ = nullptr;
  std::vector<Count> kept_;
  Count skipped_ = 0;  // In the file so far.
  Count first_skipped_line_ = 0;
};

struct TableRequest {
  std::vector<InputFile> paths;  // Files, or folders or archives of them.
  std::filesystem::path scratch_parent;
  HeaderTest is_header;
  bool no_header = false;  // The user says so of all tables.
  bool numbered = false;   // The user says so of this one.
};

class Table {
 public:
  Table(TableRequest request, const Notify& notify);

  // Of the first file.
  [[nodiscard]] const std::string& name() const { return name_; }
  // Without a header they are named 1, 2, 3 and so on.
  [[nodiscard]] const ColumnNames& columns() const { return columns_; }
  [[nodiscard]] bool has_header() const { return has_header_; }

  // Call it once.
  void read(const std::function<void(const Batch&)>& visit);

 private:
  struct Shard {
    TextStream text;
    Layout layout;
  };

  std::optional<Shard> open_next();
  // Sets the batch up for a later file, and says whether that has a header.
  bool continue_with(const Shard& shard, Batch& batch) const;
  void keep_rows(const ColumnNames& header, Count first_row, Batch& batch) const;
  void decide_on_header();

  TableRequest request_;
  const Notify& notify_;
  std::deque<Source> sources_;
  std::deque<std::pair<Source*, std::string>> unopened_;
  std::optional<Shard> first_;
  std::string name_;
  ColumnNames columns_;
  bool has_header_ = true;
};

}  // namespace halognn
