#include "datasets/tables/rival_ids.h"

#include <cmath>

#include "base/error.h"
#include "base/memory/spool.h"
#include "base/numbers.h"
#include "datasets/columns/identifiers.h"
#include "datasets/input/marks.h"

namespace halognn {

RivalIds::RivalIds(const std::vector<Count>& columns, const ColumnPicker& picker)
    : most_numbers_(std::max<Count>(block_values / (std::ssize(columns) + 1), 256)) {
  for (const Count column : columns) candidates_.push_back({column, picker.name(column)});
}

void RivalIds::read(const Batch& batch) {
  const auto may_be_ids = [&](Candidate& candidate) {
    for (Count row = 0; row < batch.size() && std::ssize(candidate.numbers) < most_numbers_;
         ++row) {
      const Cell cell = batch.value(row, candidate.column).without_padding();
      if (cell.type.is_list) return false;
      const std::string text = cell.text();
      if (is_missing(text)) continue;
      const double number = parse_number(text).value_or(NAN);
      if (number != std::trunc(number) || (number >= 0 && !candidate.numbers.insert(number).second))
        return false;
    }
    return true;
  };
  std::vector<Candidate> left;
  for (Candidate& candidate : candidates_) {
    if (may_be_ids(candidate)) left.push_back(std::move(candidate));
  }
  candidates_ = std::move(left);
}

void RivalIds::refuse_any(const std::string& file) const {
  constexpr Count fewest_telling_rows = 8;
  for (const auto& [column, name, numbers] : candidates_) {
    if (std::ssize(numbers) < (names_an_id(name) ? 1 : fewest_telling_rows)) continue;
    throw InputError(
        "{}: the ids may be the unnamed index of the rows or {}; pass --id-column with that name "
        "or with '{}'",
        file, quote(name), row_index_name);
  }
}

}  // namespace halognn
