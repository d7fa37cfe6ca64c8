// Named NumPy arrays, from a folder of .npy files or from an .npz file.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "datasets/input/npy.h"
#include "datasets/input/source.h"

namespace halognn {

// Arrays are read only when taken, so that members of no use cannot fail an import.
class ArraySet {
 public:
  using Names = std::initializer_list<std::string_view>;

  explicit ArraySet(const Source& source);

  // Names match in any letter case. Two matches are an error.
  [[nodiscard]] bool has(Names names) const { return find(names).has_value(); }
  std::optional<NpyArray> take(Names names);
  // No match is an error too.
  NpyArray require(Names names);
  [[nodiscard]] std::vector<std::string> untaken() const;
  [[nodiscard]] const std::string& origin() const { return source_.name(); }

 private:
  [[nodiscard]] std::optional<std::string> find(Names names) const;

  const Source& source_;
  std::set<std::string> untaken_;
};

}  // namespace halognn
