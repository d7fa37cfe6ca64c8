#include "datasets/array_splits.h"

#include "base/error.h"
#include "datasets/splits.h"

namespace halognn {
namespace {

struct SplitArrays {
  [[noreturn]] void reject_split_index(const std::string& origin, Count held) const {
    throw InputError("{} holds {} split(s), counted from 0, so --split-index {} is too high",
                     origin, held, index);
  }

  // A mask may hold several splits, one in each row or one in each column. One that holds a single
  // split serves them all.
  std::vector<GlobalId> rows_of_mask(const NpyArray& mask) {
    const std::vector<Count>& shape = mask.shape();
    const Count count = dataset.nodes.size();
    const bool split_per_row = shape.size() == 2 && shape[1] == count;
    if (shape.empty() || shape.size() > 2 || (!split_per_row && shape[0] != count))
      mask.require_one_each(count, "true or false value", "nodes");
    const Count held = shape.size() == 1 ? 1 : shape[split_per_row ? 0 : 1];
    const Count pick = held == 1 ? 0 : index;
    if (pick >= held) reject_split_index(mask.origin(), held);
    most_held = std::max(most_held, held);
    const std::vector<std::int64_t> flags = mask.integers();
    std::vector<GlobalId> rows;
    for (Count row = 0; row < count; ++row) {
      const std::int64_t flag = flags[split_per_row ? pick * count + row : row * held + pick];
      if (flag != 0 && flag != 1) {
        throw InputError("{}, row {}: a mask holds 0 or 1, not {}; name a list of nodes *_idx",
                         mask.origin(), row, flag);
      }
      if (flag == 1) rows.push_back(row);
    }
    return rows;
  }

  void take_split(Split split, const std::string& name, const std::string& other) {
    const auto list = arrays.take({name + "_idx", other + "_idx", "idx_" + name, "idx_" + other});
    const auto mask =
        arrays.take({name + "_mask", other + "_mask", name + "_masks", other + "_masks"});
    if (list && mask)
      throw InputError("{} and {} give the same split; keep one", list->origin(), mask->origin());
    if (!list && !mask) return;
    const NpyArray& array = list ? *list : *mask;
    const bool is_mask = mask || array.is_boolean();
    if (!is_mask && !array.is_column()) {
      throw InputError("{} has shape {}; give a single split, as a one-dimensional array",
                       array.origin(), array.shape_text());
    }
    Count entry = 0;
    for (const GlobalId row : is_mask ? rows_of_mask(array) : array.integers()) {
      add_to_split(dataset, split, row, [&] {
        return fmt::format("{}, row {}", array.origin(), is_mask ? row : entry);
      });
      ++entry;
    }
  }

  ArraySet& arrays;
  Count index;
  Dataset& dataset;
  Count most_held = 0;
};

}  // namespace

void take_splits(ArraySet& arrays, Count index, Dataset& dataset, const Notify& notify) {
  SplitArrays splits{arrays, index, dataset};
  splits.take_split(Split::train, "train", "training");
  splits.take_split(Split::valid, "valid", "val");
  splits.take_split(Split::test, "test", "testing");
  if (index > 0 && splits.most_held <= 1) splits.reject_split_index(arrays.origin(), 1);
  if (splits.most_held > 1)
    notify(
        fmt::format("took split {} of {}; --split-index picks another", index, splits.most_held));
}

}  // namespace halognn
