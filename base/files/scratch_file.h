// A temporary file of equal slots. It has no name, so it goes with the process however that ends.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "base/ids.h"

namespace halognn {

class ScratchFile {
 public:
  static constexpr Count slot_bytes = 1 << 17;

  explicit ScratchFile(std::filesystem::path folder);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  // Returns the slot that now holds the bytes.
  Count store(std::span<const std::byte> bytes);
  void read(Count slot, Count offset, std::span<std::byte> bytes) const;
  void release(Count slot) { free_slots_.push_back(slot); }

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path folder_;
  int descriptor_;
  Count slots_ = 0;
  std::vector<Count> free_slots_;
};

}  // namespace halognn
