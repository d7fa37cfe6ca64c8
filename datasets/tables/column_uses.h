// What import made of each column of a table, to tell the user.
#pragma once

#include <string>
#include <vector>

#include "base/notify.h"

namespace halognn {

class ColumnUses {
 public:
  void add(const std::string& use, const std::string& column, const std::string& detail = "");
  void add(const ColumnUses& others);
  // A line for each use, under the file's name.
  void report(const std::string& file, const Notify& notify) const;

 private:
  std::vector<std::string>& columns_with(const std::string& use);

  std::vector<std::pair<std::string, std::vector<std::string>>> uses_;
};

}  // namespace halognn
