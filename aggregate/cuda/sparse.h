// A sparse matrix on the GPU, and its products with dense ones.
#pragma once

#include <cusparse.h>

#include <map>

#include "aggregate/cuda/kernels.h"
#include "aggregate/cuda/row_offsets.h"
#include "base/sparse_matrix.h"

namespace halognn::gpu {

struct Cusparse {
  Cusparse(Context& shared, bool reproducible);

  Context& context;
  // Its fast algorithm adds in no set order, and the one that repeats is 12 times slower.
  bool allowed;
  Unique<cusparseHandle_t, cusparseDestroy> handle;
};

class Sparse {
 public:
  // cuSPARSE wants offsets as wide as indices, and fails near 2^31 entries, so a larger matrix is
  // kept in bands of rows.
  static constexpr Count most_band_entries = Count{1} << 30;

  Sparse(Cusparse& library, const SparseMatrix& matrix, Count band_entries = most_band_entries);

  // output (+)= this * input
  void multiply(const MatrixView& input, const MatrixView& output, bool accumulate);
  // The same by a kernel of our own, whose sums repeat.
  void multiply_in_order(const MatrixView& input, const MatrixView& output, bool accumulate) const;
  // Takes the values of a matrix with the same pattern, after dropout.
  void drop_from(const Sparse& source, bool by_feature, const Dropout& dropout,
                 Span<GlobalId> dataset_rows);
  // See op::HideLinks.
  void hide(const HiddenLinks& hidden, Span<GlobalId> source_rows, Span<GlobalId> destination_rows,
            Span<float> room);

 private:
  // For one width.
  struct Plan {
    Array<std::byte> workspace;
    Unique<cusparseSpMatDescr_t, cusparseDestroySpMat> descriptor;
  };

  struct Band {
    Count first_row;
    RowOffsets<std::int32_t> offsets;
    Array<std::int32_t> indices;
    Array<float> values;

    std::map<Count, Plan> plans;

    [[nodiscard]] CsrView view() const {
      return {first_row, offsets.rows(), offsets.span(), indices.span(), values.span()};
    }
  };

  void multiply_band(Band& band, const MatrixView& input, const MatrixView& output, float beta);

  Cusparse* library_;
  Count columns_;
  std::vector<Band> bands_;
  bool has_hidden_ = false;
};

}  // namespace halognn::gpu
