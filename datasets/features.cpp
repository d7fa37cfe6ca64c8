#include "datasets/features.h"

#include <cmath>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/random.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

// Up to this share of non-zeros, features are kept sparse, however they were saved.
constexpr double sparse_density = 0.125;

bool is_sparse(Count non_zeros, Count cells) {
  return cells > 0 && ratio(non_zeros, cells) <= sparse_density;
}

[[noreturn]] void reject_feature(const std::string& origin, Count row, Count column, float value) {
  throw InputError("{}, row {}, column {}: the feature is {} as a float32; make it finite", origin,
                   row, column, value);
}

SparseMatrix non_zeros_of(Count columns, const std::vector<float>& values) {
  SparseMatrix sparse{.columns = columns};
  for (Count first = 0; first < std::ssize(values); first += columns) {
    for (std::int32_t column = 0; column < columns; ++column) {
      if (const float value = values[first + column]; value != 0) {
        sparse.indices.push_back(column);
        sparse.values.push_back(value);
      }
    }
    sparse.offsets.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

// The run's sources are columns, and its weights values.
SparseMatrix summed_entries(const GraphRun& run, Count columns, const std::string& origin) {
  SparseMatrix sparse{.columns = columns};
  for (Count row = 0; row < run.rows.rows(); ++row) {
    const Count end = run.rows.offsets[row + 1];
    for (Count at = run.rows.offsets[row]; at < end;) {
      const PackedId column = run.rows.entries[at];
      float sum = 0;  // Repeated entries add up, as in SciPy.
      for (; at < end && run.rows.entries[at] == column; ++at) sum += run.data.weights[at];
      if (!std::isfinite(sum)) reject_feature(origin, run.first_row + row, column, sum);
      if (sum == 0) continue;
      sparse.indices.push_back(narrow<std::int32_t>(column));
      sparse.values.push_back(sum);
    }
    sparse.offsets.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

}  // namespace

void require_feature_width(Count width, const std::string& origin) {
  if (width > max_features) {
    throw InputError("{} has {} feature columns, over the limit of {}; reduce them first", origin,
                     width, max_features);
  }
}

FeatureStream stored_features(Count columns, const Blocks<std::vector<float>>& values) {
  if (columns == 0) return {};
  Count cells = 0;
  Count zeros = 0;
  values([&](const std::vector<float>& block) {
    cells += std::ssize(block);
    zeros += std::ranges::count(block, 0.0F);
  });
  const bool sparse = is_sparse(cells - zeros, cells);
  const auto blocks = [columns, sparse, values](const auto& visit) {
    values([&](std::vector<float> block) {
      sparse ? visit(non_zeros_of(columns, block)) : visit(DenseMatrix{columns, std::move(block)});
    });
  };
  return {columns, sparse ? std::optional(cells - zeros) : std::nullopt, blocks};
}

FeatureStream stored_features(Count columns, Spool<float> values) {
  const auto kept = std::make_shared<Spool<float>>(std::move(values));
  return stored_features(columns,
                         [kept, columns](const auto& visit) { kept->blocks(columns)(visit); });
}

DescribedNodes features_in(const NpyArray& array) {
  const std::vector<Count>& shape = array.shape();
  if (shape.empty() || shape.size() > 2) {
    throw InputError("{} has shape {}; features need shape (nodes, features)", array.origin(),
                     array.shape_text());
  }
  require_plausible_nodes(shape[0], array.size(), array.origin());
  const Count width = shape.size() == 2 ? shape[1] : 1;
  require_feature_width(width, array.origin());
  const auto checked = [array, width](const auto& visit) {
    Count at = 0;
    array.float_blocks()([&](std::vector<float> block) {
      for (const float value : block) {
        if (!std::isfinite(value)) reject_feature(array.origin(), at / width, at % width, value);
        ++at;
      }
      visit(std::move(block));
    });
  };
  return {shape[0], stored_features(width, checked)};
}

DescribedNodes features_in(const SavedMatrix& matrix) {
  const Count columns = matrix.columns;
  require_feature_width(columns, matrix.origin);
  require_node_memory(matrix.rows, matrix.origin);
  if (columns == 0) return {matrix.rows};
  const auto by_row = [&](const auto& visit) {
    matrix.entries.batches()([&](EdgeBatch batch) {
      for (Ends& ends : batch.ends) ends = ends.reversed();
      visit(std::move(batch));
    });
  };
  const auto rows = std::make_shared<SpooledGraph>(sort_edges(by_row, matrix.rows));
  Count non_zeros = 0;
  rows->runs()([&](const GraphRun& run) {
    non_zeros += std::ssize(summed_entries(run, columns, matrix.origin).values);
  });
  const bool sparse = is_sparse(non_zeros, matrix.rows * columns);
  const auto blocks = [rows, columns, sparse, origin = matrix.origin](const auto& visit) {
    rows->runs(rows_per_block(sparse ? 1 : columns))([&](const GraphRun& run) {
      SparseMatrix block = summed_entries(run, columns, origin);
      sparse ? visit(std::move(block)) : visit(densified(block));
    });
  };
  return {matrix.rows, {columns, sparse ? std::optional(non_zeros) : std::nullopt, blocks}};
}

void set_random_features(Dataset& dataset, Count width, std::uint64_t seed) {
  const NodeData& nodes = dataset.nodes;
  const auto keys = std::make_shared<std::vector<std::uint64_t>>(nodes.size());
  for (Count row = 0; row < nodes.size(); ++row)
    (*keys)[row] = derive_key(seed, Fingerprint().add(nodes.id_of(row, row)).value());
  dataset.features =
      computed_features(nodes.size(), width, [keys](GlobalId row, std::span<float> values) {
        Random random((*keys)[row]);
        for (float& value : values) value = static_cast<float>(random.normal());
      });
  dataset.feature_names = {fmt::format("random, with seed {}", seed)};
}

}  // namespace halognn
