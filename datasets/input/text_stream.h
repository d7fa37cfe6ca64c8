// A text file in blocks, without its byte order mark.
#pragma once

#include <string>
#include <string_view>

#include "base/mapping.h"
#include "datasets/input/byte_stream.h"

namespace halognn {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
// No line or row may be longer.
inline constexpr Count longest_record_bytes = Count{1} << 28;

class TextStream {
 public:
  static constexpr Count block_bytes = 1 << 20;

  explicit TextStream(const InputFile& file);

  [[nodiscard]] const std::string& name() const { return name_; }
  // What the next call to take() will give. Empty at the end.
  std::string_view peek();
  // Valid until the next call.
  std::string_view take();
  void skip(std::size_t bytes) { waiting_.remove_prefix(bytes); }

 private:
  std::string name_;
  ByteStream bytes_;
  Mapping block_;  // A small file touches little of it.
  std::string_view waiting_;
};

}  // namespace halognn
