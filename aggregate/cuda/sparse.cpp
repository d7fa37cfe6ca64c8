#include "aggregate/cuda/sparse.h"

#include <string>

namespace halognn::gpu {
namespace {

constexpr Count piece_entries = 256;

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

template <class T>
Array<T> padded_to_fours(Context& context, std::span<const T> values) {
  Array<T> array = context.allocator().array<T>(round_up(std::ssize(values), 4));
  context.upload(array.span().part(0, std::ssize(values)), values);
  context.upload<T>(array.span().from(std::ssize(values)),
                    std::vector<T>(array.size - std::ssize(values)));
  return array;
}

}  // namespace

Cusparse::Cusparse(const Context& context) {
  cusparseHandle_t made = nullptr;
  check_cusparse(cusparseCreate(&made));
  handle.reset(made);
  check_cusparse(cusparseSetStream(made, context.stream().get()));
}

Sparse::Sparse(Context& context, const SparseMatrix& matrix, Count band_entries)
    : context_(&context), columns_(matrix.columns) {
  for (Count row = 0; row < matrix.rows();) {
    const Count first_row = row;
    const Count first = matrix.offsets[row];
    std::vector<std::int32_t> offsets{0};
    do {
      offsets.push_back(narrow<std::int32_t>(matrix.offsets[++row] - first));
    } while (row < matrix.rows() && matrix.offsets[row + 1] - first <= band_entries);
    const Count entries = offsets.back();
    bands_.push_back(
        {first_row,
         entries,
         {context, std::span(matrix.offsets).subspan(first_row, offsets.size()), piece_entries},
         context.copy_of<std::int32_t>(offsets),
         padded_to_fours(context, std::span(matrix.indices).subspan(first, entries)),
         padded_to_fours(context, std::span(matrix.values).subspan(first, entries))});
  }
}

void Sparse::multiply(const MatrixView& input, const MatrixView& output, bool accumulate,
                      const Epilogue& epilogue) const {
  // Threads take 512 bytes of a row at a time, so that more of the sources stay in the cache.
  const Count most_lanes = input.is_short() ? 32 : 16;
  for (const Band& band : bands_) {
    const Epilogue own = epilogue.from_row(band.first_row);
    const auto walk = input.is_short() ? &RowTasks::walk<SumRows<Form::shorts>, SumOperands>
                                       : &RowTasks::walk<SumRows<Form::floats>, SumOperands>;
    (band.tasks.*walk)(
        *context_, {.columns = input.octets(), .most_lanes = most_lanes}, {band.view(), input, own},
        output.row_range(band.first_row, band.view().rows), Reducer::sum, accumulate, own);
  }
}

void Sparse::multiply_by(const Cusparse& library, const MatrixView& input, const MatrixView& output,
                         bool accumulate) {
  // Some releases of cuSPARSE ignore the stride of a single column.
  if (output.columns == 1) return multiply(input, output, accumulate);
  for (Band& band : bands_) {
    const MatrixView rows = output.row_range(band.first_row, band.view().rows);
    // cuSPARSE is not safe on empty operands.
    if (band.entries > 0) {
      multiply_band(library, band, input, rows, accumulate);
    } else if (!accumulate) {
      context_->set_to_zero(rows);
    }
  }
}

void Sparse::multiply_band(const Cusparse& library, Band& band, const MatrixView& input,
                           const MatrixView& output, bool accumulate) {
  Plan& plan = band.plans[output.columns];
  const auto call = [=, &plan, handle = library.handle.get()](auto function, auto* last) {
    const float alpha = 1;
    const float beta = accumulate ? 1 : 0;
    check_cusparse(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                            CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, plan.descriptor.get(),
                            describe_dense(input).get(), &beta, describe_dense(output).get(),
                            CUDA_R_32F, CUSPARSE_SPMM_CSR_ALG2, last));
  };
  const CsrView matrix = band.view();
  if (!plan.descriptor) {
    plan.descriptor = describe_sparse(matrix, columns_);
    std::size_t bytes = 0;
    call(cusparseSpMM_bufferSize, &bytes);
    context_->room_in(plan.workspace, std::max<Count>(narrow<Count>(bytes), 1));
  }
  std::byte* workspace = plan.workspace.span().data;
  context_->call([=](bool /*is_captured*/) { call(cusparseSpMM, workspace); }, workspace,
                 matrix.offsets.data, matrix.indices.data, matrix.values.data, band.entries,
                 input.data, input.rows, output.data, output.rows, output.columns, accumulate);
}

void Sparse::drop_from(const Sparse& source, bool by_feature, const Dropout& dropout,
                       Span<GlobalId> dataset_rows) {
  for (std::size_t index = 0; index < bands_.size(); ++index) {
    const CsrView entries = source.bands_.at(index).view();
    context_->launch(
        {entries.rows, DropEntries::lanes},
        DropEntries{entries, bands_[index].values.span(), by_feature, dropout, dataset_rows});
  }
}

void Sparse::hide(const HiddenLinks& hidden, Span<GlobalId> source_rows,
                  Span<GlobalId> destination_rows, Span<float> room) {
  for (const Band& band : bands_) {
    context_->launch(
        {band.view().rows, HideEntries::lanes},
        HideEntries{band.view(), room, !has_hidden_, hidden, source_rows, destination_rows});
    room = room.from(band.entries);
  }
  has_hidden_ = true;
}

}  // namespace halognn::gpu
