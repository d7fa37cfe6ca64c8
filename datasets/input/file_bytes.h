// A file's bytes, read in any order and a stretch at a time.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "base/memory/spool.h"

namespace halognn {

// Copies share the file.
class FileBytes {
 public:
  explicit FileBytes(const std::filesystem::path& path);
  explicit FileBytes(Spool<char> bytes);

  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] std::vector<char> read(Count offset, Count count) const {
    return read_(offset, count);
  }

 private:
  Count size_;
  std::function<std::vector<char>(Count, Count)> read_;
};

}  // namespace halognn
