#include "datasets/tables/split_columns.h"

#include <map>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/marks.h"
#include "datasets/labels/classes.h"

namespace halognn {

SplitColumns::SplitColumns(ColumnPicker& picker, const std::string& chosen)
    : named_(picker.take(split_role(chosen))) {
  const std::vector<ColumnRole> roles = mask_roles();
  for (std::size_t at = 0; at < roles.size(); ++at) {
    if (const auto column = picker.take(roles[at]); column)
      masks_.emplace_back(*column, all_splits[at]);
  }
}

std::vector<Count> SplitColumns::columns() const {
  std::vector<Count> all;
  if (named_) all.push_back(*named_);
  for (const auto& mask : masks_) all.push_back(mask.first);
  return all;
}

void SplitColumns::add(Split split, const Batch& batch, Count row) {
  // A table may give its split both by name and by masks.
  if (!members_.empty() && members_.back().node == node_ && members_.back().split == split) return;
  if (files_.empty() || files_.back() != batch.file()) files_.push_back(batch.file());
  members_.push_back({node_, split, files_.size() - 1, batch.line(row)});
}

void SplitColumns::read(const Batch& batch, Count row) {
  static const std::map<std::string, Split> splits{
      {"train", Split::train}, {"training", Split::train},   {"val", Split::valid},
      {"valid", Split::valid}, {"validation", Split::valid}, {"dev", Split::valid},
      {"test", Split::test},   {"testing", Split::test}};
  if (const std::string_view cell = named_ ? trimmed(batch.cell(row, *named_)) : "";
      !is_missing(cell)) {
    const auto found = splits.find(spelling_key(cell));
    if (found == splits.end()) {
      throw InputError("{}: {} is not a split; write train, valid or test, or leave the cell empty",
                       batch.place(row), quote(cell));
    }
    add(found->second, batch, row);
  }
  for (const auto& [column, split] : masks_) {
    const std::string_view cell = trimmed(batch.cell(row, column));
    const auto truth = parse_truth(cell);
    const double value = truth          ? (*truth ? 1 : 0)
                         : cell.empty() ? 0
                                        : parse_number(cell).value_or(-1);
    if (value != 0 && value != 1)
      throw InputError("{}: {} is not a mask's value; write true, false, 1 or 0", batch.place(row),
                       quote(cell));
    if (value == 1) add(split, batch, row);
  }
  ++node_;
}

void SplitColumns::finish(Dataset& dataset) const {
  for (const Member& member : members_) {
    add_to_split(dataset, member.split, member.node,
                 [&] { return fmt::format("{}, line {}", files_[member.file], member.line); });
  }
}

}  // namespace halognn
