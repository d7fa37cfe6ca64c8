#include "datasets/input/line_reader.h"

#include <algorithm>

#include "base/error.h"

namespace halognn {

void split_words(std::string_view text, Fields& fields, std::string_view separators) {
  const auto separates = [&](char byte) { return std::ranges::count(separators, byte) > 0; };
  fields.clear();
  for (const auto* at = text.begin();
       (at = std::find_if_not(at, text.end(), separates)) != text.end();) {
    const auto* end = std::find_if(at, text.end(), separates);
    fields.emplace_back(std::exchange(at, end), end);
  }
}

std::optional<std::string_view> LineReader::next() {
  if (std::exchange(after_carriage_return_, false) && text_.peek().starts_with('\n')) text_.skip(1);
  if (text_.peek().empty()) return std::nullopt;
  ++line_;
  joined_.clear();
  for (std::string_view block; !(block = text_.peek()).empty();) {
    const auto* end =
        std::ranges::find_if(block, [](char byte) { return byte == '\n' || byte == '\r'; });
    if (end != block.end()) {
      const std::string_view piece(block.begin(), end);
      after_carriage_return_ = *end == '\r';
      text_.skip(piece.size() + 1);
      return joined_.empty() ? piece : with_few_fields(joined_.append(piece));
    }
    if (std::ssize(joined_.append(text_.take())) > longest_record_bytes) {
      throw InputError("{}: longer than {} bytes; put one record on each line", place(),
                       longest_record_bytes);
    }
  }
  return with_few_fields(joined_);
}

std::string_view LineReader::with_few_fields(std::string_view line) const {
  if (std::ssize(line) <= 2 * most_fields) return line;
  Count fields = 0;
  bool in_field = false;
  for (const char byte : line) {
    const bool separates = byte == ' ' || byte == '\t' || byte == ',' || byte == ';';
    fields += !std::exchange(in_field, !separates) && !separates ? 1 : 0;
  }
  if (fields <= most_fields) return line;
  throw InputError("{}: more than {} fields; put one record on each line", place(), most_fields);
}

bool LineReader::next_words(Fields& fields, char comment, std::string_view separators) {
  while (const auto line = next()) {
    split_words(*line, fields, separators);
    if (!fields.empty() && !fields[0].starts_with(comment)) return true;
  }
  return false;
}

std::string LineReader::place() const { return fmt::format("{}, line {}", text_.name(), line_); }

}  // namespace halognn
