// The lines of a text file, with any line end.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/input/text_stream.h"

namespace halognn {

using Fields = std::vector<std::string_view>;

// Sets `fields` to the stretches of `text` between runs of separators.
void split_words(std::string_view text, Fields& fields, std::string_view separators = " \t");

class LineReader {
 public:
  explicit LineReader(const InputFile& file) : text_(file) {}

  // Valid until the next call.
  std::optional<std::string_view> next();
  // Splits the next line that is neither blank nor a comment. False at the end.
  bool next_words(Fields& fields, char comment, std::string_view separators = " \t");
  // "FILE, line N", for messages.
  [[nodiscard]] std::string place() const;

 private:
  [[nodiscard]] std::string_view with_few_fields(std::string_view line) const;

  TextStream text_;
  std::string joined_;  // A line that spans blocks.
  bool after_carriage_return_ = false;
  Count line_ = 0;
};

}  // namespace halognn
