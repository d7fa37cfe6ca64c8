#include "datasets/tables/number_columns.h"

namespace halognn {

void NumberColumns::read(const Batch& batch, std::span<const Count> rows) {
  if (columns_.empty()) return;
  for (NumberColumn& column : columns_) {
    stored_->values.append(column.read(batch, rows));
    stored_->offsets.push_back(stored_->values.size());
  }
  stored_->batch_rows.push_back(std::ssize(rows));
}

std::vector<float> NumberColumns::values_of(Count place) const {
  std::vector<float> all;
  if (!columns_[place].has_one_number_a_row()) return all;
  for (Count batch = 0; batch < std::ssize(stored_->batch_rows); ++batch) {
    const std::vector<float> values = stored_->values.read(
        stored_->offsets.read(batch * size() + place, 1)[0], stored_->batch_rows[batch]);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

NumberColumns::Matrix NumberColumns::side_by_side(const std::vector<Count>& places,
                                                  DecimalMarks others, const char* remedy) const {
  std::vector<Count> starts{0};
  for (const Count place : places) {
    columns_[place].require_sound(remedy);
    others.add(columns_[place].marks());
    starts.push_back(starts.back() + columns_[place].width());
  }
  others.require_one_reading();
  return {starts.back(), [stored = stored_, all = size(), places, starts](const auto& visit) {
            for (Count batch = 0; batch < std::ssize(stored->batch_rows); ++batch) {
              const Count rows = stored->batch_rows[batch];
              const std::vector<Count> offsets = stored->offsets.read(batch * all, all + 1);
              const std::vector<float> values =
                  stored->values.read(offsets[0], offsets[all] - offsets[0]);
              std::vector<float> joined(rows * starts.back());
              for (std::size_t at = 0; at < places.size(); ++at) {
                const Count width = starts[at + 1] - starts[at];
                const auto column = values.begin() + (offsets[places[at]] - offsets[0]);
                for (Count row = 0; row < rows; ++row)
                  std::copy_n(column + row * width, width,
                              joined.begin() + row * starts.back() + starts[at]);
              }
              visit(std::move(joined));
            }
          }};
}

}  // namespace halognn
