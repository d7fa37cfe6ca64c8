// A table in one or several files, as batches of rows under one header.
#pragma once

#include <functional>

#include "datasets/input/csv_reader.h"
#include "datasets/tables/layout.h"
#include "datasets/tables/shards.h"
#include "datasets/typed/typed_files.h"

namespace halognn {

// Rows of one file. None is blank, and each has every column.
class Batch {
 public:
  [[nodiscard]] Count size() const {
    return typed_ != nullptr ? typed_->size() : std::ssize(kept_);
  }
  // As text, whatever its type.
  [[nodiscard]] std::string_view cell(Count row, Count column) const {
    const Count place = places_[column];
    if (place < 0) return folder_values_[~place];
    return typed_ != nullptr ? typed_->text(row, place) : rows_->cell(kept_[row], place);
  }
  [[nodiscard]] Cell value(Count row, Count column) const {
    const Count place = places_[column];
    if (typed_ == nullptr) return {cell(row, column)};
    // A program wrote the folder's name from a column, so its value is a string and not free text.
    return place >= 0 ? typed_->cell(row, place)
                      : Cell{folder_values_[~place], {ValueType::string}};
  }
  [[nodiscard]] bool is_typed() const { return typed_ != nullptr; }
  void require_ids(std::span<const Count> columns) const;
  [[nodiscard]] char separator() const { return separator_; }
  // A place is the origin and then the line, as in "nodes.csv, line" and 7.
  [[nodiscard]] std::string origin() const {
    return file_ + (typed_ != nullptr ? ", row" : ", line");
  }
  [[nodiscard]] Count line(Count row) const {
    return typed_ != nullptr ? typed_->number_of(row) : rows_->line(kept_[row]);
  }
  [[nodiscard]] std::string place(Count row) const;

 private:
  friend class Table;
  friend class BodyReader;

  std::string file_;
  char separator_ = ',';
  // Where each of the table's columns is in this file. A negative place p means folder_values_[~p].
  std::vector<Count> places_;
  std::vector<std::string> folder_values_;
  const TypedReader* typed_ = nullptr;  // It has the rows, or else these two have.
  const Rows* rows_ = nullptr;
  std::vector<Count> kept_;
};

struct TableRequest {
  std::vector<InputFile> paths;  // Files, or folders or archives of them.
  std::filesystem::path scratch_parent;
  HeaderTest is_header;
  bool no_header = false;    // The user says so of all tables.
  bool numbered = false;     // The user gives this one's columns by their places.
  bool wants_index = false;  // A DataFrame's unnamed index then becomes a column.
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
  // The column that a DataFrame had as its index.
  [[nodiscard]] std::optional<Count> index() const { return index_; }
  // These two go by the first file that gives the column a type. A column of text has none.
  [[nodiscard]] std::string given_type(Count column) const;
  [[nodiscard]] bool can_be_read(Count column) const;
  // The first line above the table, if there is one.
  [[nodiscard]] const std::string& title() const { return title_; }

  // Call it once.
  void read(const BatchVisitor& visit, const FooterTest& is_data = {});

 private:
  // It has text, or else typed rows under a layout that holds just their header.
  struct Shard {
    const ShardFile* file;
    Layout layout;
    std::optional<TextStream> text;
    std::optional<TypedReader> typed;
  };

  std::optional<Shard> open_next();
  std::optional<Shard> open_text(const ShardFile& file);
  Shard open_typed(const ShardFile& file);
  void decide_on_header();
  // Where a later file's header has each of the columns.
  [[nodiscard]] std::vector<Count> places_under(const Shard& shard) const;
  // Returns whether the file's first row is a header.
  bool continue_with(const Shard& shard, Batch& batch);
  void learn_types(const TypedReader& typed, const Batch& batch);
  // Places the columns that not every file need have.
  void add_further_columns(const Shard& shard, Batch& batch) const;

  TableRequest request_;
  const Notify& notify_;
  ShardFiles shards_;
  TypedFiles typed_files_;
  std::size_t opened_ = 0;
  std::optional<Shard> first_;
  std::string name_;
  std::string title_;
  ColumnNames columns_;
  std::vector<TypedColumn> typed_columns_;
  std::optional<Count> index_;
  Count own_columns_ = 0;
  bool has_header_ = true;
  bool skips_first_row_ = true;
  // Of the header that a file without one takes.
  char separator_ = 0;
  std::vector<Count> places_;
};

}  // namespace halognn
