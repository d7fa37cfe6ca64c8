#include "datasets/tables/column_uses.h"

#include <fmt/ranges.h>

#include <span>

#include "base/error.h"

namespace halognn {

std::vector<std::string>& ColumnUses::columns_with(const std::string& use) {
  for (auto& [known, columns] : uses_) {
    if (known == use) return columns;
  }
  return uses_.emplace_back(use, 0).second;
}

void ColumnUses::add(const std::string& use, const std::string& column, const std::string& detail) {
  columns_with(use).push_back(quote(column) + detail);
}

void ColumnUses::add(const ColumnUses& others) {
  for (const auto& [use, columns] : others.uses_)
    std::ranges::copy(columns, std::back_inserter(columns_with(use)));
}

std::string ColumnUses::describe(const std::string& file) const {
  constexpr std::size_t most_listed = 40;
  std::string text = file + ':';
  for (const auto& [use, columns] : uses_) {
    const std::size_t listed = std::min(columns.size(), most_listed);
    text += fmt::format("\n  {}: {}", use, fmt::join(std::span(columns).first(listed), ", "));
    if (listed < columns.size()) text += fmt::format(" and {} more", columns.size() - listed);
  }
  return text;
}

}  // namespace halognn
