// A sparse matrix on the GPU, and its products with dense ones.
#pragma once

#include <cusparse.h>

#include <map>

#include "aggregate/cuda/kernels.h"
#include "aggregate/cuda/row_tasks.h"
#include "base/sparse_matrix.h"

namespace halognn::gpu {

struct Cusparse {
  explicit Cusparse(const Context& context);

  Unique<cusparseHandle_t, cusparseDestroy> handle;
};

class Sparse {
 public:
  // cuSPARSE wants offsets as wide as indices, and fails near 2^31 entries, so a larger matrix is
  // kept in bands of rows.
  static constexpr Count most_band_entries = Count{1} << 30;

  Sparse(Context& context, const SparseMatrix& matrix, Count band_entries = most_band_entries);

  // output = epilogue(output + this * input), by a kernel of our own, whose sums repeat. The input
  // is padded.
  void multiply(const MatrixView& input, const MatrixView& output, bool accumulate,
                const Epilogue& epilogue = {}) const;
  // The same in float32 by cuSPARSE's CSR_ALG2, which adds in no set order, and so is only a
  // yardstick. Its repeatable algorithms do not serve: CSR_ALG3 repeats only from CUDA 13.1, by
  // NVIDIA's release notes, and COO_ALG2 was over ten times slower on an H200.
  void multiply_by(const Cusparse& library, const MatrixView& input, const MatrixView& output,
                   bool accumulate);
  // Takes the values of a matrix with the same pattern, after dropout.
  void drop_from(const Sparse& source, bool by_feature, const Dropout& dropout,
                 Span<GlobalId> dataset_rows);
  // See op::HideLinks.
  void hide(const HiddenLinks& hidden, Span<GlobalId> source_rows, Span<GlobalId> destination_rows,
            Span<float> room);

 private:
  // For one width.
  struct Plan {
    Room workspace;
    Unique<cusparseSpMatDescr_t, cusparseDestroySpMat> descriptor;
  };

  struct Band {
    Count first_row;
    Count entries;
    RowTasks tasks;
    Array<std::int32_t> offsets;
    Array<std::int32_t> indices;
    Array<float> values;

    std::map<Count, Plan> plans;

    [[nodiscard]] CsrView view() const {
      return {first_row, offsets.size - 1, offsets.span(), indices.span().part(0, entries),
              values.span().part(0, entries)};
    }
  };

  void multiply_band(const Cusparse& library, Band& band, const MatrixView& input,
                     const MatrixView& output, bool accumulate);

  Context* context_;
  Count columns_;
  std::vector<Band> bands_;
  bool has_hidden_ = false;
};

}  // namespace halognn::gpu
