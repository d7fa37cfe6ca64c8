// Named NumPy arrays, from a folder of .npy files or from an .npz file.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/npy.h"

namespace halognn {

// Arrays are read only when taken, so that members of no use cannot fail an import.
class ArraySet {
 public:
  explicit ArraySet(std::filesystem::path source);

  // The array with one of these names, in any letter case. Two matches are an error.
  std::optional<NpyArray> take(std::initializer_list<std::string_view> names);
  [[nodiscard]] std::vector<std::string> untaken() const;
  [[nodiscard]] std::string origin() const { return source_.string(); }

 private:
  std::filesystem::path source_;
  std::set<std::string> untaken_;  // File names, or paths within the archive.
};

}  // namespace halognn
