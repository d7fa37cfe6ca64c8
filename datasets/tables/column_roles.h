// Finds the column that plays a role, by the user's flag or by its usual names.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

using ColumnNames = std::vector<std::string>;

// Without letter case, spaces, underscores, and the types that Neo4j and Gremlin append.
std::string plain_column_name(std::string_view name);

// pandas and R save row names in a column without a name, which pandas then calls this.
inline constexpr std::string_view row_index_name = "Unnamed: 0";
bool is_row_index(std::string_view name);

// A name may hold the wildcards * and ?.
std::vector<Count> columns_matching(const ColumnNames& columns, const std::string& pattern);

// A flag that gives a column's place, from 1, says that its table has no header.
bool is_column_number(std::string_view flag);

struct ColumnRole {
  const char* what;
  const char* flag;
  // Plain names. A later list counts only if no column has a name of an earlier one.
  std::vector<ColumnNames> usual;
  std::string chosen;  // By the flag.

  [[nodiscard]] bool is_usual(std::string_view name) const;
  [[nodiscard]] std::vector<Count> candidates(const ColumnNames& columns) const;
};

ColumnRole id_role(std::string chosen);
ColumnRole source_role(std::string chosen);
ColumnRole target_role(std::string chosen);
ColumnRole weight_role(std::string chosen);
ColumnRole type_role(std::string chosen);
ColumnRole label_role(std::string chosen);
ColumnRole split_role(std::string chosen);
// For the training, validation and test masks, in that order.
std::vector<ColumnRole> mask_roles();

// Gives each column of a table to at most one role.
class ColumnPicker {
 public:
  ColumnPicker(ColumnNames columns, std::string file)
      : columns_(std::move(columns)), file_(std::move(file)), taken_(columns_.size()) {}

  // A chosen name that no column has, and two columns that fit, are errors.
  std::optional<Count> take(const ColumnRole& role);
  Count require(const ColumnRole& role);
  Count take_first(const char* flag);
  // Takes the columns that a flag lists.
  std::vector<Count> take_listed(const ColumnNames& names, const char* flag);
  // The same for --ignore-columns, whose names may belong to another table.
  void ignore(const ColumnNames& names);
  // Keeps a column that a flag names from being taken under its usual name for another role.
  void reserve(const ColumnNames& chosen) { reserved_ = chosen; }

  [[nodiscard]] std::vector<Count> untaken() const;
  [[nodiscard]] const std::string& name(Count column) const { return columns_[column]; }
  // Tells the user which columns have each use.
  [[nodiscard]] std::string describe(
      const std::vector<std::pair<const char*, std::vector<Count>>>& uses) const;

 private:
  [[nodiscard]] std::string quoted_names(std::span<const Count> columns) const;
  [[noreturn]] void reject_absent(std::string_view what, const char* flag) const;
  void claim(Count column, const char* flag);

  ColumnNames columns_;
  std::string file_;
  std::vector<const char*> taken_;  // The flag of the role that has each column.
  ColumnNames reserved_;
};

}  // namespace halognn
