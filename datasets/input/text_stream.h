// A text file in blocks of UTF-8, without its byte order mark.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "datasets/input/byte_stream.h"

namespace halognn {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
// No line or row may be longer.
inline constexpr Count longest_record_bytes = Count{1} << 28;
// Nor may it have more fields, each of which takes more memory than its text.
inline constexpr Count most_fields = Count{1} << 24;
// A cell may be a list, which then has no more fields than that.
inline constexpr Count longest_cell_bytes = 2 * most_fields;

// A byte order mark tells the encoding, and otherwise the InputFile does. Nothing is guessed.
class TextStream {
 public:
  static constexpr Count block_bytes = 1 << 20;

  explicit TextStream(const InputFile& file);
  TextStream(TextStream&&) noexcept;
  TextStream& operator=(TextStream&&) noexcept;
  ~TextStream();

  [[nodiscard]] const std::string& name() const;
  // What the next call to take() will give. Empty at the end.
  std::string_view peek();
  // Whether nothing follows what peek() gave.
  [[nodiscard]] bool is_last_block() const;
  // Valid until the next call.
  std::string_view take();
  void skip(std::size_t bytes) { waiting_.remove_prefix(bytes); }

 private:
  class Decoder;

  std::unique_ptr<Decoder> decoder_;
  std::string_view waiting_;
};

}  // namespace halognn
