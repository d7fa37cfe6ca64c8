// A table in one or several files, as batches of rows under one header.
#pragma once

#include <functional>

#include "datasets/input/csv_reader.h"
#include "datasets/tables/layout.h"
#include "datasets/tables/shards.h"

namespace halognn {

// Rows of one file. None is blank, and each has every column.
class Batch {
 public:
  [[nodiscard]] Count size() const { return std::ssize(kept_); }
  [[nodiscard]] std::string_view cell(Count row, Count column) const {
    const Count place = places_[column];
    return place >= 0 ? rows_->cell(kept_[row], place) : folder_values_[~place];
  }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] Count line(Count row) const { return rows_->line(kept_[row]); }
  [[nodiscard]] std::string place(Count row) const;

 private:
  friend class Table;
  friend class BodyReader;

  std::string file_;
  char separator_ = ',';
  // Of the table's columns in this file, or their complements for those of its folders.
  std::vector<Count> places_;
  std::vector<std::string> folder_values_;
  const Rows* rows_ = nullptr;
  std::vector<Count> kept_;
};

struct TableRequest {
  std::vector<InputFile> paths;  // Files, or folders or archives of them.
  std::filesystem::path scratch_parent;
  HeaderTest is_header;
  bool no_header = false;  // The user says so of all tables.
  bool numbered = false;   // The user gives this one's columns by their places.
};

using BatchVisitor = std::function<void(const Batch&)>;
// Whether a last row that looks like a total or a remark, and starts with this text, is data.
using FooterTest = std::function<bool(std::string_view text)>;

class Table {
 public:
  Table(TableRequest request, const Notify& notify);

  // Of the first file.
  [[nodiscard]] const std::string& name() const { return name_; }
  // Without a header they are named 1, 2, 3 and so on. Those that folders name come last.
  [[nodiscard]] const ColumnNames& columns() const { return columns_; }
  [[nodiscard]] Count columns_in_files() const { return own_columns_; }
  [[nodiscard]] bool has_header() const { return has_header_; }
  // The first line above the table, if there is one.
  [[nodiscard]] const std::string& title() const { return title_; }

  // Call it once.
  void read(const BatchVisitor& visit, const FooterTest& is_data = {});

 private:
  struct Shard {
    const ShardFile* file;
    TextStream text;
    Layout layout;
  };

  std::optional<Shard> open_next();
  void decide_on_header();
  // Where a later file's header has each of the columns.
  [[nodiscard]] std::vector<Count> places_under(const Shard& shard) const;
  // Returns whether the file's first row is a header.
  bool continue_with(const Shard& shard, Batch& batch);
  void add_folder_values(const ShardFile& file, Batch& batch) const;

  TableRequest request_;
  const Notify& notify_;
  ShardFiles shards_;
  std::size_t opened_ = 0;
  std::optional<Shard> first_;
  std::string name_;
  std::string title_;
  ColumnNames columns_;
  Count own_columns_ = 0;
  bool has_header_ = true;
  bool skips_first_row_ = true;
  // Of the header that a file without one takes.
  char separator_ = 0;
  std::vector<Count> places_;
};

}  // namespace halognn
