// Owned memory mappings: zeroed memory on huge pages, and read-only files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "base/ids.h"

namespace halognn {

class Mapping {
 public:
  Mapping() = default;
  // Pages are untouched, so each lands on the NUMA node of the thread that first writes it.
  static Mapping zeroed(Count bytes);
  // Addresses that take no memory, and must not be touched.
  static Mapping reserved(Count bytes);
  static Mapping of_file(const std::filesystem::path& path);

  // What this process's zeroed mappings will add to its memory once they are written.
  static Count untouched_bytes();

  template <class T>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(start_.get()), start_ ? start_.get_deleter().bytes / sizeof(T) : 0};
  }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* start) const;
  };
  static Mapping anonymous(Count bytes, int protection);
  Mapping(void* start, std::size_t bytes) : start_(start, Unmap{bytes}) {}

  std::unique_ptr<void, Unmap> start_;
};

// Returns the whole pages among some bytes to the system. Their values are lost.
void discard(std::span<std::byte> bytes);

}  // namespace halognn
