// The features of several tables side by side, where those of one name are one.
#pragma once

#include <map>

#include "graph/feature_names.h"

namespace halognn {

class ColumnUnion {
 public:
  // Returns where each of a table's `width` features is among them all.
  std::vector<Count> add(const FeatureNames& names, Count width, const std::string& file);

  [[nodiscard]] const FeatureNames& names() const { return names_; }
  [[nodiscard]] Count width() const { return std::ssize(blanks_); }
  // A row whose table lacks a feature has none of its categories, and an unknown number.
  [[nodiscard]] const std::vector<float>& blanks() const { return blanks_; }
  [[nodiscard]] const std::string& name_at(Count feature) const;

 private:
  FeatureNames names_;
  std::vector<Count> firsts_;
  std::map<std::string, std::size_t> places_;
  std::vector<float> blanks_;
};

}  // namespace halognn
