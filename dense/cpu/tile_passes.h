// Vectorised passes between a slab, in either precision, and float32 values for some of its rows.
#pragma once

#include "dense/cpu/packed_matrix.h"
#include "dense/linear.h"

namespace halognn {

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
// The same for one slab of a tile, in a matrix that may be packed. The rows have the slab's width.
void store_tile(const SlabMatrix& output, Count slab, TileRange range, const float* rows,
                const Epilogue& padded, bool bypass_cache);
// Completes one tile of the job's output from the sums of its products, in one of their slabs.
void store_output(const LinearJob& job, const Epilogue& padded, Count slab, TileRange range,
                  float* sums);
// Stores scale * values where `activations`, a slab of the same kind, is positive; else zero.
void store_masked(const SlabBlock& block, const Slab& activations, float scale);
// Completes some rows of one slab of the job's input gradient, from the sums of their products.
void store_input_gradient(const LinearGradientJob& job, Count slab, Count first_row, Count end_row,
                          float* sums, Count stride);
// The same for a packed gradient, from the sums at the input's non-zeros, the addend included.
void store_packed_gradient(const LinearGradientJob& job, Count slab, TileRange range,
                           const TileValues& sums);
// Copies one slab of a tile, of any matrix, into rows of bfloat16 that lie `stride` apart.
void copy_as_short(const SlabMatrix& matrix, Count slab, TileRange range, Bf16* rows, Count stride);
// values += some rows of a slab
void add_slab_rows(const Slab& slab, TileRange range, float* values, Count stride);
void add_column_sums(Panel panel, Count rows, float* sums);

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
