// A 64-bit content hash (XXH3) that tells datasets, partitions and weights apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/memory/blocks.h"

namespace halognn {

class Fingerprint {
 public:
  template <class Contiguous>
  Fingerprint& add(const Contiguous& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }
  // The same as adding them joined into one.
  template <class T>
  Fingerprint& add(const Blocks<std::vector<T>>& blocks) {
    return add_pieces([&](const auto& visit) {
      blocks([&](const std::vector<T>& block) { visit(std::as_bytes(std::span(block))); });
    });
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  Fingerprint& add_bytes(std::span<const std::byte> bytes);
  Fingerprint& add_pieces(const Blocks<std::span<const std::byte>>& pieces);

  std::uint64_t value_ = 0;
};

}  // namespace halognn
