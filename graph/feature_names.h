// The names of features, and what they tell of the columns that they came from.
#pragma once

#include <string>
#include <vector>

#include "base/ids.h"
#include "base/text.h"

namespace halognn {

// What a table's columns call the features that they gave. Arrays give no names.
struct FeatureNames {
  std::vector<std::string> names;
  // How many features each covers, as a vector has several. Before version 3, files do not say.
  std::vector<Count> widths;

  void add(std::string name, Count width = 1) {
    names.push_back(std::move(name));
    widths.push_back(width);
  }
  bool operator==(const FeatureNames&) const = default;
};

// A category such as plan=pro, or a flag such as age=unknown, but no comparison such as age>=65.
inline bool is_category(const std::string& name) {
  const std::size_t at = name.find('=');
  return at != std::string::npos && at > 0 && !contains("<>!", name.substr(at - 1, 1)) &&
         name.compare(at, 2, "==") != 0;
}

}  // namespace halognn
