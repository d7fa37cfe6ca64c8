#include "datasets/features.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "base/random.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

// Up to this share of non-zeros, features are kept sparse, however they were saved.
constexpr double sparse_density = 0.125;

// The largest size in each column, as far as it has been seen.
class Magnitudes {
 public:
  explicit Magnitudes(Count columns) : largest_(columns) {}

  void see(Count column, float value) {
    largest_[column] = std::max(largest_[column], std::abs(value));
  }
  void refuse_underflow(const std::string& origin) const {
    const auto lost = std::ranges::find(largest_, underflowed);
    if (lost != largest_.end())
      reject_underflow(fmt::format("{}, column {}", origin, lost - largest_.begin()));
  }

 private:
  std::vector<float> largest_;
};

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

bool is_sparse(Count non_zeros, Count cells) {
  return cells > 0 && ratio(non_zeros, cells) <= sparse_density;
}

void reject_underflow(const std::string& what) {
  throw InputError(
      "{}: every value is too small for a float32, and would be 0; scale them up, or take "
      "logarithms",
      what);
}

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

FeatureStream stored_features(Count columns, SpooledGraph entries,
                              const std::function<SparseMatrix(const GraphRun&)>& finish) {
  const auto rows = std::make_shared<SpooledGraph>(std::move(entries));
  Count non_zeros = 0;
  rows->runs()([&](const GraphRun& run) { non_zeros += std::ssize(finish(run).values); });
  const bool sparse = is_sparse(non_zeros, rows->rows() * columns);
  const auto blocks = [rows, columns, sparse, finish](const auto& visit) {
    rows->runs(rows_per_block(sparse ? 1 : columns))([&](const GraphRun& run) {
      SparseMatrix block = finish(run);
      sparse ? visit(std::move(block)) : visit(densified(block));
    });
  };
  return {columns, sparse ? std::optional(non_zeros) : std::nullopt, blocks};
}

void for_each_sparse_block(const FeatureStream& features,
                           const std::function<void(SparseMatrix)>& visit) {
  features.blocks([&](Features block) {
    const auto* dense = std::get_if<DenseMatrix>(&block);
    visit(dense != nullptr ? non_zeros_of(dense->columns, dense->values)
                           : std::get<SparseMatrix>(std::move(block)));
  });
}

Blocks<std::vector<float>> checked_floats(const NpyArray& array, Count width) {
  return [array, width](const auto& visit) {
    Count row = 0;
    Magnitudes magnitudes(width);
    array.float_blocks()([&](std::vector<float> block) {
      for (Count first = 0; first < std::ssize(block); first += width, ++row) {
        for (Count column = 0; column < width; ++column) {
          const float value = block[first + column];
          if (!std::isfinite(value)) reject_feature(array.origin(), row, column, value);
          magnitudes.see(column, value);
        }
      }
      visit(std::move(block));
    });
    magnitudes.refuse_underflow(array.origin());
  };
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
  return {shape[0], stored_features(width, checked_floats(array, width))};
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
  const auto largest = std::make_shared<float>(0);
  const auto finish = [columns, largest, origin = matrix.origin](const GraphRun& run) {
    SparseMatrix block = summed_entries(run, columns, origin);
    for (const float value : block.values) *largest = std::max(*largest, std::abs(value));
    return block;
  };
  FeatureStream features = stored_features(columns, sort_edges(by_row, matrix.rows), finish);
  if (*largest == underflowed) reject_underflow(matrix.origin);
  return {matrix.rows, std::move(features)};
}

FeatureStream side_by_side(const FeatureStream& left, const FeatureStream& right) {
  if (left.columns == 0 || right.columns == 0) return left.columns == 0 ? right : left;
  const auto for_each_row = [](const FeatureStream& stream, const auto& visit) {
    stream.blocks([&](const Features& block) {
      const auto* sparse = std::get_if<SparseMatrix>(&block);
      const Count rows = sparse != nullptr
                             ? sparse->rows()
                             : std::ssize(std::get<DenseMatrix>(block).values) / stream.columns;
      for (GlobalId row = 0; row < rows; ++row) {
        const Features one = select_rows(block, {&row, 1});
        visit(sparse != nullptr ? densified(std::get<SparseMatrix>(one))
                                : std::get<DenseMatrix>(one));
      }
    });
  };
  Spool<float> first;
  for_each_row(left, [&](const DenseMatrix& row) { first.append(row.values); });
  Spool<float> both;
  Count done = 0;
  for_each_row(right, [&](const DenseMatrix& row) {
    both.append(first.read(done, left.columns));
    first.release_before(done += left.columns);
    both.append(row.values);
  });
  return stored_features(left.columns + right.columns, std::move(both));
}

FeatureStream random_features(const NodeData& nodes, GlobalId first, Count count, Count width,
                              std::uint64_t seed, FeatureNames& names) {
  const auto keys = std::make_shared<std::vector<std::uint64_t>>(count);
  for (Count at = 0; at < count; ++at)
    (*keys)[at] = derive_key(seed, nodes.key_of(first + at, first + at));
  names = {{fmt::format("random, with seed {}", seed)}, {width}};
  return computed_features(count, width, [keys](GlobalId row, std::span<float> values) {
    Random random((*keys)[row]);
    for (float& value : values) value = static_cast<float>(random.normal());
  });
}

}  // namespace halognn
