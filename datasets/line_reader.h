// The lines of a text file, plain or gzipped, with any line end.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

struct gzFile_s;

namespace halognn {

class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  // Valid until the next call.
  std::optional<std::string_view> next();
  // "FILE, line N", for messages.
  [[nodiscard]] std::string place() const;

 private:
  bool refill();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t start_ = 0;
  Count line_ = 0;
};

}  // namespace halognn
