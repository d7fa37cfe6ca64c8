// The memory that the process may use, and the folder for what does not fit.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "base/files/scratch_file.h"
#include "base/ids.h"

namespace halognn {

// Memory belongs to a process, so a budget holds for all of it while this object lives. Without
// one, the limit is the machine's memory and nothing goes to disk. No result depends on it.
class MemoryBudget {
 public:
  // Without `bytes` it is the machine's memory, which so many processes share.
  MemoryBudget(std::optional<Count> bytes, std::filesystem::path scratch_folder, Count sharers = 1);
  MemoryBudget(const MemoryBudget&) = delete;
  MemoryBudget& operator=(const MemoryBudget&) = delete;
  ~MemoryBudget();

  // What the process has not used yet.
  static Count spare_bytes();
  // Where data should go instead of memory, or null while memory is plentiful.
  static std::shared_ptr<ScratchFile> spill_file();
  // For the allocator: throws OverBudget if `bytes` more would pass a limit that the user gave.
  static void admit(Count bytes);
  // Refuses a job that would take `bytes` more than there are. Memory is claimed lazily, so the
  // kernel would otherwise end the process with no message.
  static void require(double bytes, const std::string& what, const std::string& remedy);

 private:
  std::optional<Count> bytes_;
  Count sharers_;
  std::filesystem::path scratch_folder_;
  std::shared_ptr<ScratchFile> file_;
  MemoryBudget* outer_;
};

inline void require_memory(Count rows, Count row_bytes, const std::string& what,
                           const std::string& remedy) {
  MemoryBudget::require(static_cast<double>(rows) * static_cast<double>(row_bytes), what, remedy);
}

}  // namespace halognn
