// NumPy's .npy format: reading arrays of any numeric or text type, and writing a float header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "datasets/input/file_bytes.h"

namespace halognn {

// Such arrays are never loaded, since reading a pickle means running its code.
class PickledArrayError : public InputError {
 public:
  using InputError::InputError;
};

// Values come back in row-major order, whatever the order and byte order in the file.
class NpyArray {
 public:
  // `origin` is how messages name the array.
  NpyArray(std::string origin, FileBytes bytes);
  // What the header at a file's start says.
  static Count file_size(std::string origin, const std::vector<char>& start);

  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const std::vector<Count>& shape() const { return shape_; }
  [[nodiscard]] std::string shape_text() const;
  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] bool is_boolean() const { return kind_ == 'b'; }
  [[nodiscard]] bool is_integer() const { return kind_ == 'i' || kind_ == 'u'; }
  [[nodiscard]] bool is_text() const { return kind_ == 'U'; }
  // One value a row: shape (N,) or (N, 1).
  [[nodiscard]] bool is_column() const { return !shape_.empty() && size_ == shape_[0]; }

  // Refuses any shape but a column of `count`: one `what` for each of the `items`.
  void require_one_each(Count count, const char* what, const char* items) const;

  // Of a matrix. Messages still count its entries as the file does.
  [[nodiscard]] NpyArray transposed() const;

  // These four give whole rows, and refer to this array. Floats must be whole to be integers.
  [[nodiscard]] Blocks<std::vector<float>> float_blocks() const;
  [[nodiscard]] Blocks<std::vector<double>> double_blocks() const;
  [[nodiscard]] Blocks<std::vector<std::int64_t>> integer_blocks() const;
  // Unicode strings as UTF-8, or whole numbers in decimal.
  [[nodiscard]] Blocks<std::vector<std::string>> text_blocks() const;

  [[nodiscard]] std::vector<std::int64_t> integers() const {
    return joined(integer_blocks(), size_);
  }
  [[nodiscard]] std::vector<std::string> texts() const { return joined(text_blocks(), size_); }

  // An array of one short ASCII string, as bytes or as Unicode.
  [[nodiscard]] std::string word() const;

 private:
  explicit NpyArray(std::string origin) : origin_(std::move(origin)), bytes_(Spool<char>()) {}

  // Returns the bytes of the values.
  Count read_header(const std::vector<char>& start);
  void parse_header(const std::string& header);
  [[nodiscard]] Count stored_index(Count index) const;
  [[nodiscard]] Count entry_bytes() const { return kind_ == 'U' ? 4 * item_size_ : item_size_; }
  // Calls visit(first entry, bytes) for runs of rows, each in row-major order.
  void for_each_run(const std::function<void(Count, const std::vector<char>&)>& visit) const;
  template <class Stored>
  [[nodiscard]] Stored load(const std::vector<char>& bytes, Count at) const;
  template <class To, class Convert>
  [[nodiscard]] Blocks<std::vector<To>> converted(Convert convert) const;

  std::string origin_;
  FileBytes bytes_;
  Count data_start_ = 0;
  std::vector<Count> shape_;
  Count size_ = 1;
  char kind_ = 0;
  Count item_size_ = 0;
  bool big_endian_ = false;
  bool column_major_ = false;
  bool transposed_ = false;
};

// What precedes the values in the .npy file of a row-major float32 matrix.
std::string npy_float_header(Count rows, Count columns);

}  // namespace halognn
