#include "datasets/input/text_stream.h"

#include "base/error.h"

namespace halognn {

TextStream::TextStream(const InputFile& file)
    : name_(file.name), bytes_(file), block_(Mapping::zeroed(block_bytes)) {
  if (peek().starts_with(byte_order_mark)) skip(byte_order_mark.size());
}

std::string_view TextStream::peek() {
  if (!waiting_.empty()) return waiting_;
  const std::span<char> room = block_.as<char>();
  waiting_ = {room.data(), narrow<std::size_t>(bytes_.read(room))};
  if (waiting_.find('\0') != std::string_view::npos) {
    throw InputError(
        "{} holds NUL characters, as UTF-16 and binary files do; save it as UTF-8 text", name_);
  }
  return waiting_;
}

std::string_view TextStream::take() {
  peek();
  return std::exchange(waiting_, {});
}

}  // namespace halognn
