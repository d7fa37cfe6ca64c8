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
    : name_(file.name), gzip_(gzopen(file.path.c_str(), "rb"), gzclose) {
  if (!gzip_) throw InputError("cannot open {}: {}", name_, std::generic_category().message(errno));
  const std::string name = lower_case(file.path.filename().string());
  if (name.ends_with(".gz") || name == plain_name(name)) return;
  gzip_.reset();
  if (!packed_.emplace(file, Archive::Kind::one_stream).next()) packed_.reset();
}

Count ByteStream::read(std::span<char> room) {
  if (gzip_) {
    const int got = gzread(gzip_.get(), room.data(), narrow<unsigned>(room.size()));
    int status = Z_OK;
    gzerror(gzip_.get(), &status);
    if (status != Z_OK)
      throw InputError("{} is cut short or damaged ({}); copy it again", name_, zError(status));
    return got;
  }
  Count filled = 0;
  for (Count got = 1; packed_ && got > 0 && filled < std::ssize(room); filled += got)
    got = packed_->read(room.subspan(filled));
  return filled;
}

}  // namespace halognn
