// A 64-bit content hash (XXH3) that tells datasets, partitions and weights apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace halognn {

class Fingerprint {
 public:
  template <class Contiguous>
  Fingerprint& add(const Contiguous& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  Fingerprint& add_bytes(std::span<const std::byte> bytes);

  std::uint64_t value_ = 0;
};

}  // namespace halognn
