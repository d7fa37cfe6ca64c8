// The content of a file that is plain, or compressed by gzip, bzip2, xz or zstd.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "datasets/input/archive.h"

struct gzFile_s;

namespace halognn {

// In lower case, and without a last .gz, .bz2, .xz or .zst.
std::string plain_name(std::string_view name);

class ByteStream {
 public:
  explicit ByteStream(const InputFile& file);

  // Fills `room`, unless the file ends first.
  Count read(std::span<char> room);

 private:
  std::string name_;
  std::optional<Archive> packed_;
  // zlib takes gzip, since libarchive does not verify that format's checksum.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
};

}  // namespace halognn
