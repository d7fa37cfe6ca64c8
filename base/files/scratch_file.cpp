#include "base/files/scratch_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace halognn {

ScratchFile::ScratchFile(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::string name = folder_ / ".halognn-scratch-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail("write");
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

Count ScratchFile::store(std::span<const std::byte> bytes) {
  if (free_slots_.empty()) {
    // Releasing a slot must not allocate.
    if (narrow<Count>(free_slots_.capacity()) <= slots_) free_slots_.reserve(2 * slots_ + 1);
    free_slots_.push_back(slots_++);
  }
  const Count slot = free_slots_.back();
  for (Count done = 0; done < std::ssize(bytes);) {
    const Count written =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, slot * slot_bytes + done);
    if (written <= 0) fail("write");
    done += written;
  }
  free_slots_.pop_back();
  return slot;
}

void ScratchFile::read(Count slot, Count offset, std::span<std::byte> bytes) const {
  if (pread(descriptor_, bytes.data(), bytes.size(), slot * slot_bytes + offset) !=
      std::ssize(bytes))
    fail("read");
}

void ScratchFile::fail(const char* action) const {
  throw std::system_error(errno, std::generic_category(),
                          fmt::format("cannot {} temporary data in {}", action, folder_.string()));
}

}  // namespace halognn
