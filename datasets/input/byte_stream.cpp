#include "datasets/input/byte_stream.h"

#include <zlib.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace halognn {

std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  for (const std::string_view suffix : {".gz", ".bz2", ".xz", ".zst"}) {
    if (plain.ends_with(suffix)) return plain.erase(plain.size() - suffix.size());
  }
  return plain;
}

ByteStream::ByteStream(const InputFile& file)
    : name_(file.name), file_(file.path, std::ios::binary), buffer_(1 << 16) {
  if (!file_) throw InputError("cannot open {}: {}", name_, std::generic_category().message(errno));
  const std::string name = lower_case(file.path.filename().string());
  if (!name.ends_with(".gz") && name != plain_name(name)) {
    if (packed_.emplace(file, Archive::Kind::one_stream).next()) return;
    packed_.reset();
    file_.seekg(0, std::ios::end);
  } else if (refill() && std::string_view(unread_.data(), unread_.size()).starts_with("\x1f\x8b")) {
    gzip_.reset(new z_stream{}, [](z_stream* stream) {
      inflateEnd(stream);
      delete stream;
    });
    if (inflateInit2(gzip_.get(), MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
}

bool ByteStream::refill() {
  if (unread_.empty()) unread_ = std::span(buffer_).first(read_stored(buffer_));
  return !unread_.empty();
}

Count ByteStream::read_stored(std::span<char> room) {
  if (!unread_.empty()) {
    const std::size_t taken = std::min(room.size(), unread_.size());
    std::ranges::copy(unread_.first(taken), room.begin());
    unread_ = unread_.subspan(taken);
    return narrow<Count>(taken);
  }
  if (file_.read(room.data(), std::ssize(room)).bad())
    throw InputError("cannot read {}: {}", name_, std::generic_category().message(errno));
  return file_.gcount();
}

Count ByteStream::read_gzip(std::span<char> room) {
  z_stream& stream = *gzip_;
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = narrow<uInt>(room.size());
  while (stream.avail_out > 0 && (refill() || within_member_)) {
    if (!within_member_ && unread_[0] == 0) {  // Tapes and tar pad a file with zeros.
      unread_ = unread_.subspan(1);
      continue;
    }
    stream.next_in = reinterpret_cast<Bytef*>(unread_.data());
    stream.avail_in = narrow<uInt>(unread_.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError("{} is cut short or damaged ({}); copy it again", name_,
                       stream.msg != nullptr ? stream.msg : "it ends too soon");
    }
    unread_ = unread_.last(stream.avail_in);
    within_member_ = status == Z_OK;
    if (!within_member_) inflateReset(&stream);
  }
  return std::ssize(room) - stream.avail_out;
}

Count ByteStream::read(std::span<char> room) {
  if (gzip_) return read_gzip(room);
  Count filled = 0;
  for (Count got = 1; got > 0 && filled < std::ssize(room); filled += got)
    got = packed_ ? packed_->read(room.subspan(filled)) : read_stored(room.subspan(filled));
  return filled;
}

}  // namespace halognn
