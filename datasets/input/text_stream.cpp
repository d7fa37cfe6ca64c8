#include "datasets/input/text_stream.h"

#include <unicode/ucnv.h>

#include <array>

#include "base/error.h"
#include "base/memory/mapping.h"
#include "datasets/input/foreign_formats.h"

namespace halognn {
namespace {

icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status) != 0 || encoding.empty()) {
    throw InputError(
        "there is no encoding {}; give --encoding one such as windows-1252 or utf-16le",
        quote(encoding));
  }
  return converter;
}

// Old Macs end their lines with a carriage return alone.
Count count_lines(std::string_view text) {
  const Count feeds = std::ranges::count(text, '\n');
  return feeds > 0 ? feeds : std::ranges::count(text, '\r');
}

}  // namespace

class TextStream::Decoder {
 public:
  explicit Decoder(const InputFile& file) : file_(file), bytes_(file) {
    refill();
    refuse_foreign_signature(file.name, unread_);
    UErrorCode status = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size is passed too.
        unread_.data(), narrow<std::int32_t>(unread_.size()), nullptr, &status);
    // The signature of UTF-7 is ordinary text.
    if (marked != nullptr && std::string_view(marked) != "UTF-7") file_.encoding = marked;
    from_ = open_converter(file_.encoding);
  }

  [[nodiscard]] const std::string& name() const { return file_.name; }
  [[nodiscard]] bool ended() const { return ended_; }

  std::string_view next() {
    const std::span<char> room = text_.as<char>();
    char* filled = room.data();
    UErrorCode status = U_ZERO_ERROR;
    while (!ended_ && U_SUCCESS(status) != 0) {
      if (unread_.empty() && !is_last_) refill();
      const char* source = unread_.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &filled, room.data() + room.size(), &source,
                     unread_.data() + unread_.size(), pivot_.data(), &pivot_read_, &pivot_written_,
                     pivot_.data() + pivot_.size(), 0, is_last_ ? 1 : 0, &status);
      unread_.remove_prefix(source - unread_.data());
      ended_ = is_last_ && U_SUCCESS(status) != 0;
    }
    const std::string_view text(room.data(), filled);
    if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos)
      reject(text.substr(0, nul), "a NUL character, as in UTF-16 and binary files", "utf-16le");
    if (U_FAILURE(status) != 0 && status != U_BUFFER_OVERFLOW_ERROR)
      reject(text, "bytes that are not " + file_.encoding, "windows-1252");
    line_ += count_lines(text);
    return text;
  }

 private:
  void refill() {
    const std::span<char> room = raw_.as<char>();
    unread_ = {room.data(), narrow<std::size_t>(bytes_.read(room))};
    is_last_ = unread_.size() < room.size();
  }

  [[noreturn]] void reject(std::string_view before, std::string_view problem,
                           const char* likely) const {
    constexpr std::size_t shown_bytes = 40;
    std::string_view line = before.substr(before.find_last_of("\r\n") + 1);
    if (line.size() > shown_bytes)
      line.remove_prefix(letter_start(line, line.size() - shown_bytes));
    throw InputError(
        "{}, line {}: after {} it has {}; save it as UTF-8, or give import its encoding, as in "
        "--encoding {}",
        file_.name, line_ + count_lines(before), quote(line), problem, likely);
  }

  InputFile file_;
  ByteStream bytes_;
  // A small file touches little of these.
  Mapping raw_ = Mapping::zeroed(block_bytes / 4);
  Mapping text_ = Mapping::zeroed(block_bytes);
  std::string_view unread_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_ = open_converter("UTF-8");
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
  bool is_last_ = false;
  bool ended_ = false;
  Count line_ = 1;
};

TextStream::TextStream(const InputFile& file) : decoder_(std::make_unique<Decoder>(file)) {
  if (peek().starts_with(byte_order_mark)) skip(byte_order_mark.size());
}

TextStream::TextStream(TextStream&&) noexcept = default;
TextStream& TextStream::operator=(TextStream&&) noexcept = default;
TextStream::~TextStream() = default;

const std::string& TextStream::name() const { return decoder_->name(); }

bool TextStream::is_last_block() const { return decoder_->ended(); }

std::string_view TextStream::peek() {
  if (waiting_.empty()) waiting_ = decoder_->next();
  return waiting_;
}

std::string_view TextStream::take() {
  peek();
  return std::exchange(waiting_, {});
}

}  // namespace halognn
