#include "aggregate/cuda/sparse.h"

#include <string>

namespace halognn::gpu {
namespace {

void check_cusparse(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
}

Unique<cusparseDnMatDescr_t, cusparseDestroyDnMat> describe_dense(const MatrixView& matrix) {
  cusparseDnMatDescr_t descriptor = nullptr;
  check_cusparse(cusparseCreateDnMat(&descriptor, matrix.rows, matrix.columns, matrix.stride,
                                     matrix.data, CUDA_R_32F, CUSPARSE_ORDER_ROW));
  return Unique<cusparseDnMatDescr_t, cusparseDestroyDnMat>(descriptor);
}

Unique<cusparseSpMatDescr_t, cusparseDestroySpMat> describe_sparse(const CsrView& matrix,
                                                                   Count columns) {
  cusparseSpMatDescr_t descriptor = nullptr;
  check_cusparse(cusparseCreateCsr(&descriptor, matrix.rows, columns, matrix.values.size,
                                   matrix.offsets.data, matrix.indices.data, matrix.values.data,
                                   CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                   CUDA_R_32F));
  return Unique<cusparseSpMatDescr_t, cusparseDestroySpMat>(descriptor);
}

}  // namespace

Cusparse::Cusparse(Context& shared, bool reproducible) : context(shared), allowed(!reproducible) {
  cusparseHandle_t made = nullptr;
  check_cusparse(cusparseCreate(&made));
  handle.reset(made);
  check_cusparse(cusparseSetStream(made, context.stream().get()));
}

Sparse::Sparse(Cusparse& library, const SparseMatrix& matrix, Count band_entries)
    : library_(&library), columns_(matrix.columns) {
  Context& context = library.context;
  for (Count row = 0; row < matrix.rows();) {
    const Count first_row = row;
    const Count first = matrix.offsets[row];
    std::vector<std::int32_t> offsets{0};
    do {
      offsets.push_back(narrow<std::int32_t>(matrix.offsets[++row] - first));
    } while (row < matrix.rows() && matrix.offsets[row + 1] - first <= band_entries);
    bands_.push_back({first_row,
                      {context, offsets},
                      context.copy_of(std::span(matrix.indices).subspan(first, offsets.back())),
                      context.copy_of(std::span(matrix.values).subspan(first, offsets.back()))});
  }
}

void Sparse::multiply(const MatrixView& input, const MatrixView& output, bool accumulate) {
  // Some releases of cuSPARSE ignore the stride of a single column.
  if (!library_->allowed || output.columns == 1)
    return multiply_in_order(input, output, accumulate);
  for (Band& band : bands_) {
    const MatrixView rows = output.row_range(band.first_row, band.view().rows);
    // cuSPARSE is not safe on empty operands.
    if (band.values.size > 0) {
      multiply_band(band, input, rows, accumulate ? 1 : 0);
    } else if (!accumulate) {
      library_->context.set_to_zero(rows);
    }
  }
}

void Sparse::multiply_band(Band& band, const MatrixView& input, const MatrixView& output,
                           float beta) {
  const auto from = describe_dense(input);
  const auto to = describe_dense(output);
  Plan& plan = band.plans[output.columns];
  const auto call = [&](auto function, auto* last) {
    const float alpha = 1;
    check_cusparse(function(library_->handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE,
                            CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, plan.descriptor.get(),
                            from.get(), &beta, to.get(), CUDA_R_32F, CUSPARSE_SPMM_CSR_ALG2, last));
  };
  if (!plan.descriptor) {
    plan.descriptor = describe_sparse(band.view(), columns_);
    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    Allocator& allocator = library_->context.allocator();
    plan.workspace = allocator.array<std::byte>(std::max<Count>(narrow<Count>(bytes), 1));
    allocator.require_enough();
  }
  call(cusparseSpMM, plan.workspace.span().data);
}

void Sparse::multiply_in_order(const MatrixView& input, const MatrixView& output,
                               bool accumulate) const {
  for (const Band& band : bands_) {
    band.offsets.walk<SumRows>(
        library_->context, divide_up(output.columns, 4), SumRows::Operands{band.view(), input},
        output.row_range(band.first_row, band.offsets.rows()), Reducer::sum, accumulate);
  }
}

void Sparse::drop_from(const Sparse& source, bool by_feature, const Dropout& dropout,
                       Span<GlobalId> dataset_rows) {
  for (std::size_t index = 0; index < bands_.size(); ++index) {
    const CsrView entries = source.bands_.at(index).view();
    library_->context.launch(
        {entries.rows, DropEntries::lanes},
        DropEntries{entries, bands_[index].values.span(), by_feature, dropout, dataset_rows});
  }
}

void Sparse::hide(const HiddenLinks& hidden, Span<GlobalId> source_rows,
                  Span<GlobalId> destination_rows, Span<float> room) {
  for (const Band& band : bands_) {
    library_->context.launch(
        {band.offsets.rows(), HideEntries::lanes},
        HideEntries{band.view(), room, !has_hidden_, hidden, source_rows, destination_rows});
    room = room.from(band.values.size);
  }
  has_hidden_ = true;
}

}  // namespace halognn::gpu
