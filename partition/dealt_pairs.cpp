#include "partition/dealt_pairs.h"

namespace halognn {

DealtPairs::DealtPairs(ListedPairs all, const Graph& owned)
    : all_(std::move(all)), places_(all_.ends.empty() ? 0 : owned.size()) {
  for (std::int32_t part = 0; part < owned.rows() && !places_.empty(); ++part) {
    LocalId vertex = 0;
    for (const PackedId row : owned[part]) places_[row] = {row, part, vertex++};
  }
  numbers_ = group_by_row<GlobalId>(owned.rows(), [&](auto emit) {
    for (GlobalId pair = 0; pair < all_.data.size(); ++pair)
      emit(places_[all_.ends[2 * pair]].owner, pair);
  });
}

Pairs DealtPairs::of_part(Count part) const {
  Pairs pairs{.data = all_.data.select(numbers_[part])};
  for (const GlobalId pair : numbers_[part])
    pairs.add(pair, places_[all_.ends[2 * pair]].vertex, places_[all_.ends[2 * pair + 1]]);
  return pairs;
}

}  // namespace halognn
