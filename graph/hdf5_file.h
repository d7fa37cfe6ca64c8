// The little of HDF5 that datasets and shards need: flat arrays, in chunks that each have a hash.
//
// A file has HDF5's 1.10 format, and only one-dimensional arrays. An array is cut into equal chunks
// of at most 262,144 values, each with a Fletcher-32 checksum. That misses a chunk that is zeroed
// whole, or that holds another's bytes, so the attribute `xxh3` lists each chunk's 64-bit XXH3 hash
// too. The hash covers the values as memory holds them, where a dataset's ids always have 32 bits.
// An array without the attribute is checked by Fletcher-32 alone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/memory/blocks.h"

namespace halognn {

enum class Element { text, uint8, packed_id, int32, int64, float32, float64 };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, char>) return Element::text;
  if constexpr (std::is_same_v<T, std::uint8_t>) return Element::uint8;
  if constexpr (std::is_same_v<T, PackedId>) return Element::packed_id;
  if constexpr (std::is_same_v<T, std::int32_t>) return Element::int32;
  if constexpr (std::is_same_v<T, std::int64_t>) return Element::int64;
  if constexpr (std::is_same_v<T, float>) return Element::float32;
  if constexpr (std::is_same_v<T, double>) return Element::float64;
}

// Owns one HDF5 identifier of any kind.
class Hdf5Id {
 public:
  explicit Hdf5Id(std::int64_t id) : id_(id) {}
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  ~Hdf5Id() { close(); }

  [[nodiscard]] std::int64_t get() const { return id_; }
  bool close();

 private:
  std::int64_t id_;
};

// The same arrays give the same bytes: files hold no timestamps.
class Hdf5Writer {
 public:
  explicit Hdf5Writer(const std::filesystem::path& path);

  template <class T>
  void write(const std::string& name, const std::vector<T>& values) {
    write_array(
        name, std::ssize(values),
        [&](const auto& visit) { visit(std::as_bytes(std::span(values))); }, element_of<T>(),
        element_of<T>());
  }
  // The blocks have `size` values in all. `stored` may be another type if they fit it.
  template <class T>
  void write(const std::string& name, Count size, const Blocks<std::vector<T>>& blocks,
             Element stored = element_of<T>()) {
    const auto pieces = [&](const auto& visit) {
      blocks([&](const std::vector<T>& block) { visit(std::as_bytes(std::span(block))); });
    };
    write_array(name, size, pieces, element_of<T>(), stored);
  }
  // Reports what a destructor could not, such as a full disk.
  void close();

 private:
  void write_array(const std::string& name, Count size,
                   const Blocks<std::span<const std::byte>>& pieces, Element given, Element stored);
  void check(std::int64_t status) const;

  std::filesystem::path path_;
  Hdf5Id file_;
};

class Hdf5Reader {
 public:
  // `remedy` ends every error message about this file.
  Hdf5Reader(const std::filesystem::path& path, std::string remedy);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool has(const std::string& name) const;

  // The result has the capacity for `spare` more values.
  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name, Count spare = 0) const;

  [[noreturn]] void reject(const std::string& problem) const;
  // Rejects the file as damaged in the array `name` unless `sound`.
  void require(bool sound, const std::string& name) const;

 private:
  friend class Hdf5Array;

  std::filesystem::path path_;
  std::string remedy_;
  Hdf5Id file_;
};

// One array of a file, which must outlive it.
class Hdf5Array {
 public:
  Hdf5Array(const Hdf5Reader& file, std::string name);

  [[nodiscard]] Count size() const { return size_; }
  template <class T>
  [[nodiscard]] std::vector<T> read(Count first, Count count, Count spare = 0) const {
    file_.require(first >= 0 && count >= 0 && first + count <= size_, name_);
    std::vector<T> values;
    values.reserve(count + spare);
    values.resize(count);
    if (count > 0)
      read_values(first, count, std::as_writable_bytes(std::span(values)), element_of<T>());
    return values;
  }

 private:
  void read_values(Count first, Count count, std::span<std::byte> room, Element wanted) const;
  void read_chunk(Count index, std::span<std::byte> room, Element wanted) const;

  const Hdf5Reader& file_;
  std::string name_;
  Hdf5Id array_;
  Count size_;
  Count chunk_size_;
  std::vector<std::uint64_t> hashes_;  // Earlier releases and other programs write none.
  // The last chunk that was read in part, for a read that goes on where that one ended.
  mutable std::vector<std::byte> kept_;
  mutable Count kept_index_ = -1;
};

template <class T>
std::vector<T> Hdf5Reader::read(const std::string& name, Count spare) const {
  const Hdf5Array array(*this, name);
  return array.read<T>(0, array.size(), spare);
}

}  // namespace halognn
