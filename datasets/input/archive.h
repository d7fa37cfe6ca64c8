// The files of a zip or tar archive, or the content of a compressed file, read in order.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/ids.h"
#include "datasets/input/input_file.h"

struct archive;
struct archive_entry;

namespace halognn {

class Archive {
 public:
  enum class Kind { members, one_stream };

  explicit Archive(const InputFile& file, Kind kind = Kind::members);

  // Moves to the next member and returns its name.
  std::optional<std::string> next();
  // Returns 0 at the member's end, which is also when its checksum is verified. A link is refused.
  Count read(std::span<char> room);

 private:
  [[nodiscard]] bool is_link() const;
  void require_modest_size(double bytes) const;
  void check(bool fine) const;

  InputFile file_;
  Kind kind_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  archive_entry* entry_ = nullptr;
  double stated_bytes_ = 0;  // Of the members so far.
  double read_bytes_ = 0;
};

}  // namespace halognn
