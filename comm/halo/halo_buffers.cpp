#include "comm/halo/halo_buffers.h"

namespace halognn {

std::shared_ptr<HaloMatrix> HaloBuffers::matrix(Count rows, Count width) {
  for (std::weak_ptr<HaloMatrix>& known : unused_.matrices) {
    const auto held = known.lock();
    if (held && held->rows == rows && held->width == width) return std::exchange(known, {}).lock();
  }
  auto made =
      std::make_shared<HaloMatrix>(HaloMatrix{rows, width, device_.zero_matrix(rows, width)});
  if (pool_ != nullptr) pool_->matrices.push_back(made);
  return made;
}

std::shared_ptr<HaloMailbox> HaloBuffers::mailbox(Count rows, Count width) {
  // A row of one column is longer in int8.
  const Count bytes =
      rows * std::max(encoded_row_bytes(Wire::fp32, width), encoded_row_bytes(Wire::int8, width));
  std::weak_ptr<HaloMailbox>* smallest = nullptr;
  for (std::weak_ptr<HaloMailbox>& known : unused_.mailboxes) {
    const auto held = known.lock();
    if (held && held->bytes >= bytes &&
        (smallest == nullptr || held->bytes < smallest->lock()->bytes))
      smallest = &known;
  }
  if (smallest != nullptr) return std::exchange(*smallest, {}).lock();
  auto made = std::make_shared<HaloMailbox>(
      HaloMailbox{bytes, direct_ != nullptr ? direct_->mailbox(bytes) : device_.mailbox(bytes)});
  if (pool_ != nullptr) pool_->mailboxes.push_back(made);
  return made;
}

}  // namespace halognn
