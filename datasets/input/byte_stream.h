// The content of a file that is plain, or compressed by gzip, bzip2, xz or zstd.
#pragma once

#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "datasets/input/archive.h"

struct z_stream_s;

namespace halognn {

// In lower case, and without a last .gz, .bz2, .xz or .zst.
std::string plain_name(std::string_view name);

// Every byte of a compressed file must belong to a sound member.
class ByteStream {
 public:
  explicit ByteStream(const InputFile& file);

  // Fills `room`, unless the file ends first.
  Count read(std::span<char> room);

 private:
  Count read_stored(std::span<char> room);
  Count read_gzip(std::span<char> room);
  // False at the file's end.
  bool refill();

  std::string name_;
  std::ifstream file_;
  std::vector<char> buffer_;
  std::span<char> unread_;  // Of the buffer.
  std::optional<Archive> packed_;
  // zlib takes gzip, since libarchive does not verify that format's checksum.
  std::shared_ptr<z_stream_s> gzip_;
  bool within_member_ = false;
};

}  // namespace halognn
