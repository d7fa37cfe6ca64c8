#include "base/memory/spool.h"

#include <utility>

#include "base/memory/budget.h"

namespace halognn {

SpoolPage::SpoolPage(std::span<const std::byte> bytes) : file_(MemoryBudget::spill_file()) {
  if (file_) {
    slot_ = file_->store(bytes);
  } else {
    held_.assign(bytes.begin(), bytes.end());
  }
}

void SpoolPage::release() {
  if (file_) std::exchange(file_, nullptr)->release(slot_);
  held_ = std::vector<std::byte>();
}

void SpoolPage::read(Count offset, std::span<std::byte> bytes) const {
  if (file_) return file_->read(slot_, offset, bytes);
  std::copy_n(held_.begin() + offset, bytes.size(), bytes.begin());
}

}  // namespace halognn
