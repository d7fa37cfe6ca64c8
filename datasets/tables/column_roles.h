// Finds the column that plays a role, by the user's flag or by its usual names.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ids.h"
#include "datasets/tables/column_uses.h"

namespace halognn {

using ColumnNames = std::vector<std::string>;

// Without letter case, spaces, underscores, and the types that Neo4j and Gremlin append.
std::string plain_column_name(std::string_view name);

// pandas and R save row names in a column without a name, which pandas then calls this.
inline constexpr std::string_view row_index_name = "Unnamed: 0";
bool is_row_index(std::string_view name);

// Whether a flag gives a column's place, from 1.
bool is_column_number(std::string_view flag);

struct ColumnRole {
  const char* what;
  const char* flag;
  // Plain names. A later list counts only if no column has a name of an earlier one.
  std::vector<ColumnNames> usual;
  std::string chosen;  // By the flag.

  [[nodiscard]] bool is_usual(std::string_view name) const;
};

// These three may also be named after a `type` of node, as race and race_id are.
ColumnRole id_role(std::string chosen, const std::string& type = "");
ColumnRole source_role(std::string chosen, const std::string& type = "");
ColumnRole target_role(std::string chosen, const std::string& type = "");
ColumnRole weight_role(std::string chosen);
ColumnRole type_role(std::string chosen);
ColumnRole label_role(std::string chosen);
ColumnRole split_role(std::string chosen);
// For the training, validation and test masks, in that order.
std::vector<ColumnRole> mask_roles();

// Gives each column of a table to at most one role.
class ColumnPicker {
 public:
  // If the table is `numbered`, a number that is no column's name gives a place.
  ColumnPicker(ColumnNames columns, std::string file, bool numbered = false);

  [[nodiscard]] bool has(const ColumnRole& role) const { return !candidates(role).empty(); }
  // A name may hold the wildcards * and ?.
  [[nodiscard]] std::set<Count> matching(const ColumnNames& patterns) const;

  // A chosen name that no column has, and two columns that fit, are errors.
  std::optional<Count> take(const ColumnRole& role);
  Count require(const ColumnRole& role);
  Count take_at(Count column, const char* flag);
  // The same for a column that may have another role as well, though not the label's.
  Count share(const std::string& name, const char* flag);
  // Takes the columns that a flag lists.
  std::vector<Count> take_listed(const ColumnNames& names, const char* flag);
  // The same for --ignore-columns, whose names may belong to another table.
  void ignore(const ColumnNames& names);
  // Keeps a column that a flag names from being taken under its usual name for another role.
  void reserve(const ColumnNames& chosen);

  [[nodiscard]] std::vector<Count> untaken() const;
  [[nodiscard]] const std::string& name(Count column) const { return columns_[column]; }
  [[nodiscard]] ColumnUses ignored() const;

 private:
  using Index = std::map<std::string, std::vector<Count>>;

  [[nodiscard]] std::vector<Count> named(const std::string& name) const;
  [[nodiscard]] std::vector<Count> fitting(const std::string& pattern) const;
  [[nodiscard]] std::vector<Count> candidates(const ColumnRole& role) const;
  [[nodiscard]] std::string quoted_names(std::span<const Count> columns) const;
  [[noreturn]] void reject_absent(std::string_view what, const char* flag) const;
  void claim(Count column, const char* flag);

  ColumnNames columns_;
  std::string file_;
  std::vector<const char*> taken_;  // The flag of the role that has each column.
  std::set<Count> reserved_;
  std::set<Count> ignored_;
  bool numbered_;
  Index by_name_;
  Index by_plain_name_;
  Index by_untyped_name_;  // Of "age:int", and of "person:ID".
};

}  // namespace halognn
