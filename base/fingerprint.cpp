#include "base/fingerprint.h"

#include <xxhash.h>

namespace halognn {

Fingerprint& Fingerprint::add_bytes(std::span<const std::byte> bytes) {
  value_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value_);
  return *this;
}

}  // namespace halognn
