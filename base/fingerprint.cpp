#include "base/fingerprint.h"

#include <xxhash.h>

#include <memory>
#include <new>

namespace halognn {

Fingerprint& Fingerprint::add_bytes(std::span<const std::byte> bytes) {
  value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
  return *this;
}

Fingerprint& Fingerprint::add_pieces(const Blocks<std::span<const std::byte>>& pieces) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_64bits_reset_withSeed(state.get(), value_);
  pieces([&](std::span<const std::byte> piece) {
    XXH3_64bits_update(state.get(), piece.data(), piece.size());
  });
  value_ = XXH3_64bits_digest(state.get());
  return *this;
}

}  // namespace halognn
