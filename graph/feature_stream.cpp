#include "graph/feature_stream.h"

namespace halognn {

Blocks<std::vector<float>> FeatureStream::values() const {
  return [this](const auto& visit) {
    blocks([&](Features block) {
      visit(std::visit([](auto& matrix) { return std::move(matrix.values); }, block));
    });
  };
}

Blocks<std::vector<Count>> FeatureStream::offsets() const {
  return [this](const auto& visit) {
    Count before = 0;
    visit(std::vector<Count>(1));
    blocks([&](const Features& block) {
      const std::vector<Count>& own = std::get<SparseMatrix>(block).offsets;
      std::vector<Count> ends(own.begin() + 1, own.end());
      for (Count& end : ends) end += before;
      before += own.back();
      visit(std::move(ends));
    });
  };
}

Blocks<std::vector<std::int32_t>> FeatureStream::indices() const {
  return [this](const auto& visit) {
    blocks([&](Features block) { visit(std::move(std::get<SparseMatrix>(block).indices)); });
  };
}

Features collected(const FeatureStream& stream, Count rows) {
  if (!stream.non_zeros)
    return DenseMatrix{stream.columns, joined(stream.values(), rows * stream.columns)};
  return SparseMatrix{stream.columns, joined(stream.offsets(), rows + 1),
                      joined(stream.indices(), *stream.non_zeros),
                      joined(stream.values(), *stream.non_zeros)};
}

FeatureStream computed_features(Count rows, Count columns,
                                std::function<void(GlobalId, std::span<float>)> fill) {
  const auto blocks = [rows, columns, fill = std::move(fill)](const auto& visit) {
    for (GlobalId first = 0; first < rows; first += rows_per_block(columns)) {
      const Count count = std::min(rows_per_block(columns), rows - first);
      DenseMatrix block{columns, std::vector<float>(count * columns)};
#pragma omp parallel for schedule(static)
      for (Count row = 0; row < count; ++row)
        fill(first + row, std::span(block.values).subspan(row * columns, columns));
      visit(std::move(block));
    }
  };
  return {.columns = columns, .blocks = blocks};
}

}  // namespace halognn
