#include "datasets/types/type_features.h"

#include "datasets/examples.h"
#include "datasets/features.h"

namespace halognn {

void set_type_features(Dataset& dataset, std::vector<FeatureStream> by_type,
                       const ImportOptions& options) {
  NodeTypes& types = dataset.nodes.types;
  by_type.resize(types.size());
  Count columns = 0;
  Count non_zeros = 0;
  for (std::size_t at = 0; at < types.size(); ++at) {
    NodeType& type = types[at];
    FeatureStream& own = by_type[at];
    if (own.columns == 0 && options.random_features > 0)
      own = random_features(dataset.nodes, type.first_row, type.nodes, options.random_features,
                            options.seed, type.feature_names);
    columns += type.features = own.columns;
    type.sparse = own.non_zeros.has_value();
    for_each_sparse_block(
        own, [&](const SparseMatrix& block) { non_zeros += std::ssize(block.values); });
  }
  require_feature_width(columns, origin_of_nodes(options));
  if (columns == 0) return;
  const auto blocks = [types, columns, by_type = std::move(by_type)](const auto& visit) {
    std::int32_t first = 0;
    for (std::size_t at = 0; at < types.size(); ++at) {
      for_each_sparse_block(by_type[at], [&](SparseMatrix block) {
        block.columns = columns;
        for (std::int32_t& column : block.indices) column += first;
        visit(std::move(block));
      });
      for (Count left = types[at].features == 0 ? types[at].nodes : 0; left > 0;
           left -= block_values)
        visit(SparseMatrix{columns, std::vector<Count>(std::min(left, block_values) + 1)});
      first += narrow<std::int32_t>(types[at].features);
    }
  };
  dataset.features = {columns, non_zeros, blocks};
}

}  // namespace halognn
