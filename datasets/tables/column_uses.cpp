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

void ColumnUses::report(const std::string& file, const Notify& notify) const {
  constexpr std::size_t most_listed = 40;
  notify(file + ':');
  for (const auto& [use, columns] : uses_) {
    const std::size_t listed = std::min(columns.size(), most_listed);
    std::string line =
        fmt::format("  {}: {}", use, fmt::join(std::span(columns).first(listed), ", "));
    if (listed < columns.size()) line += fmt::format(" and {} more", columns.size() - listed);
    notify(line);
  }
}

}  // namespace halognn
