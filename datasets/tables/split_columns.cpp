#include "datasets/tables/split_columns.h"

#include <map>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/marks.h"
#include "datasets/labels/classes.h"

namespace halognn {
namespace {

Split split_in(const Batch& batch, Count row, Count column) {
  static const std::map<std::string, Split> splits{
      {"train", Split::train}, {"training", Split::train},   {"val", Split::valid},
      {"valid", Split::valid}, {"validation", Split::valid}, {"dev", Split::valid},
      {"test", Split::test},   {"testing", Split::test}};
  const std::string_view cell = trimmed(batch.cell(row, column));
  if (is_missing(cell)) return Split::none;
  if (const auto found = splits.find(spelling_key(cell)); found != splits.end())
    return found->second;
  throw InputError("{}: {} is not a split; write train, valid or test, or leave the cell empty",
                   batch.place(row), quote(cell));
}

}  // namespace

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

std::uint8_t SplitColumns::splits_in(const Batch& batch, Count row) const {
  auto splits = static_cast<std::uint8_t>(named_ ? split_in(batch, row, *named_) : Split::none);
  for (const auto& [column, split] : masks_) {
    const std::string_view cell = trimmed(batch.cell(row, column));
    const auto truth = parse_truth(cell);
    const double value = truth          ? (*truth ? 1 : 0)
                         : cell.empty() ? 0
                                        : parse_number(cell).value_or(-1);
    if (value != 0 && value != 1)
      throw InputError("{}: {} is not a mask's value; write true, false, 1 or 0", batch.place(row),
                       quote(cell));
    if (value == 1) splits |= static_cast<std::uint8_t>(split);
  }
  return splits;
}

void SplitColumns::read(const Batch& batch, Count row) {
  const std::uint8_t splits = splits_in(batch, row);
  if (row == 0) origins_.push_back(batch.origin());
  for (const Split split : all_splits) {
    if ((splits & static_cast<std::uint8_t>(split)) == 0) continue;
    members_.push_back({node_, split, origins_.size() - 1, batch.line(row)});
  }
  ++node_;
}

void SplitColumns::finish(Dataset& dataset) const {
  for (const Member& member : members_) {
    add_to_split(dataset, member.split, member.node,
                 [&] { return fmt::format("{} {}", origins_[member.origin], member.line); });
  }
}

}  // namespace halognn
