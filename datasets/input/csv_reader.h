// The rows of a file of separated cells, quoted as in RFC 4180.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "datasets/input/text_stream.h"

namespace halognn {

// A blank line is a row without cells.
class Rows {
 public:
  [[nodiscard]] Count size() const { return std::ssize(lines_); }
  [[nodiscard]] Count width(Count row) const { return first_cells_[row + 1] - first_cells_[row]; }
  // The line on which the row starts.
  [[nodiscard]] Count line(Count row) const { return lines_[row]; }
  [[nodiscard]] bool starts_with_quote(Count row) const { return quoted_[row] != 0; }
  // Empty past the row's end.
  [[nodiscard]] std::string_view cell(Count row, Count column) const {
    if (column >= width(row)) return {};
    const std::uint32_t* start = &starts_[first_cells_[row] + column];
    return {bytes_.data() + start[0], start[1] - start[0]};
  }
  void append(const Rows& from, Count row);

 private:
  friend class CsvParser;

  std::vector<char> bytes_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> first_cells_{0};
  std::vector<Count> lines_;
  std::vector<char> quoted_;
};

// Spaces around an unquoted cell are not part of it, and a run of spaces separates once.
class CsvParser {
 public:
  // Without a `name` for messages, it takes any quoting.
  CsvParser(char separator, Count first_line, std::string name);

  // Sets `rows` to those that end in `text`. The empty text ends the last row.
  void parse(std::string_view text, Rows& rows);

 private:
  enum class State { before_row, before_cell, in_plain_cell, in_quotes, after_quote };

  // Each takes a byte or more from the text.
  void start_cell(std::string_view& text);
  void take_plain(std::string_view& text);
  void take_quoted(std::string_view& text);
  void take_after_quote(std::string_view& text);

  [[nodiscard]] bool ends_cell(char byte) const {
    return byte == separator_ || byte == '\n' || byte == '\r';
  }
  void end_cell(char terminator);
  void end_row(char terminator);
  [[noreturn]] void reject(std::string_view problem) const;

  std::string name_;
  char separator_;
  Rows open_;  // Its last cells belong to a row that has not ended.
  Count line_;
  Count lines_within_row_ = 0;
  State state_ = State::before_row;
  std::size_t quote_at_ = 0;  // Within the open cell, of the quote that may have closed it.
  bool after_carriage_return_ = false;
  bool row_starts_with_quote_ = false;
};

// Parses the next rows on another thread while the caller uses these.
class CsvReader {
 public:
  CsvReader(TextStream text, char separator, Count first_line = 1);

  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader();

  // Valid until the next call. Null at the end.
  const Rows* next();

 private:
  static constexpr int depth = 3;  // A parsed block of short rows takes several MiB.

  struct Slot {
    Rows rows;
    bool last = false;
    std::exception_ptr failure;
  };

  void read_ahead();

  TextStream text_;
  CsvParser parser_;
  std::array<Slot, depth> slots_;
  Count taken_ = 0;
  bool ended_ = false;
  std::mutex mutex_;  // Guards the next three.
  Count filled_ = 0;
  Count released_ = 0;
  bool closing_ = false;
  std::condition_variable changed_;
  std::thread worker_;
};

}  // namespace halognn
