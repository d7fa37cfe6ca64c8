// The little of HDF5 that datasets and shards need: checksummed flat arrays and a JSON header.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/ids.h"

namespace halognn {

enum class Element { text, uint8, int32, int64, float32 };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, char>) return Element::text;
  if constexpr (std::is_same_v<T, std::uint8_t>) return Element::uint8;
  if constexpr (std::is_same_v<T, std::int32_t>) return Element::int32;
  if constexpr (std::is_same_v<T, std::int64_t>) return Element::int64;
  if constexpr (std::is_same_v<T, float>) return Element::float32;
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

  // `stored` may be narrower than T if the values fit.
  template <class T>
  void write(const std::string& name, const std::vector<T>& values,
             Element stored = element_of<T>()) {
    write_array(name, values.data(), std::ssize(values), element_of<T>(), stored);
  }
  // Reports what a destructor could not, such as a full disk.
  void close();

 private:
  void write_array(const std::string& name, const void* values, Count size, Element given,
                   Element stored);
  void check(std::int64_t status) const;

  std::filesystem::path path_;
  Hdf5Id file_;
};

class Hdf5Reader {
 public:
  // `remedy` ends every error message about this file.
  Hdf5Reader(const std::filesystem::path& path, std::string remedy);

  [[nodiscard]] bool has(const std::string& name) const;

  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name) const {
    std::vector<T> values(size_of(name));
    read_array(name, values.data(), element_of<T>());
    return values;
  }

  [[noreturn]] void reject(const std::string& problem) const;
  // Rejects the file as damaged in the array `name` unless `sound`.
  void require(bool sound, const std::string& name) const;

 private:
  [[nodiscard]] Count size_of(const std::string& name) const;
  void read_array(const std::string& name, void* values, Element wanted) const;

  std::filesystem::path path_;
  std::string remedy_;
  Hdf5Id file_;
};

}  // namespace halognn
