// Vectorised passes between a slab, in either precision, and float32 values for some of its rows.
#pragma once

#include "dense/linear.h"

namespace halognn {

// With 256 columns, a tile and the weights fit half a megabyte of L2 cache.
inline constexpr Count tile_rows = 128;

// Some rows of one slab, and values for them that may lie in another layout.
struct SlabBlock {
  Slab slab;
  Count first_row;
  Count end_row;
  const float* values;  // For (first_row, slab.first_column).
  Count stride;
};

// The slab's own rows if they are float32, and otherwise a copy in `room`.
const float* as_floats(const Slab& slab, Count first_row, Count end_row, float* room);

// Stores the values after an epilogue whose bias is empty, or padded to whole lines.
void store_finished(const SlabBlock& block, const Epilogue& padded, bool bypass_cache);
// Stores scale * values where `activations`, a slab of the same kind, is positive; else zero.
void store_masked(const SlabBlock& block, const Slab& activations, float scale);
// Completes some rows of one slab of the job's input gradient, from the sums of their products.
void store_input_gradient(const LinearGradientJob& job, Count slab, Count first_row, Count end_row,
                          float* sums, Count stride);
void add_column_sums(const Slab& slab, Count first_row, Count end_row, float* sums);

class PaddedEpilogue {
 public:
  PaddedEpilogue(const Epilogue& epilogue, const SlabMatrix& output)
      : epilogue_(epilogue), bias_(epilogue.bias.begin(), epilogue.bias.end()) {
    if (!bias_.empty()) bias_.resize(output.padded_columns());
  }

  [[nodiscard]] Epilogue get() const {
    return {bias_, epilogue_.activation, epilogue_.dataset_rows};
  }

 private:
  Epilogue epilogue_;
  std::vector<float> bias_;
};

}  // namespace halognn
