// Data that is too large to hold, as a function that hands it over piece by piece.
#pragma once

#include <functional>
#include <vector>

#include "base/ids.h"

namespace halognn {

// Calls its argument with each block in turn. It may be run again, and gives the same blocks.
template <class Block>
using Blocks = std::function<void(const std::function<void(Block)>&)>;

// `size` is how many values to expect.
template <class T>
std::vector<T> joined(const Blocks<std::vector<T>>& blocks, Count size) {
  std::vector<T> all;
  all.reserve(size);
  blocks([&](const std::vector<T>& block) { all.insert(all.end(), block.begin(), block.end()); });
  return all;
}

// About how many numbers make a block.
inline constexpr Count block_values = 1 << 17;

constexpr Count rows_per_block(Count columns) {
  return divide_up(block_values, columns > 0 ? columns : 1);
}

}  // namespace halognn
