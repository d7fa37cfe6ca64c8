#include "datasets/features.h"

#include <cmath>

#include "base/error.h"
#include "base/fingerprint.h"
#include "base/machine.h"
#include "base/random.h"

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

SparseMatrix summed_entries(const SavedMatrix& saved) {
  const EdgeList& entries = saved.entries;
  auto rows = group_by_row<std::pair<std::int32_t, float>>(saved.rows, [&](auto emit) {
    for (Count at = 0; at < entries.size(); ++at)
      emit(entries.source(at),
           {narrow<std::int32_t>(entries.destination(at)), entries.data.weights[at]});
  });
  SparseMatrix sparse{.columns = saved.columns};
  for (Count row = 0; row < saved.rows; ++row) {
    auto at = rows.entries.begin() + rows.offsets[row];
    const auto end = at + rows.degree(row);
    std::stable_sort(at, end, [](auto left, auto right) { return left.first < right.first; });
    while (at != end) {
      const std::int32_t column = at->first;
      float sum = 0;  // Repeated entries add up, as in SciPy.
      for (; at != end && at->first == column; ++at) sum += at->second;
      if (!std::isfinite(sum)) reject_feature(saved.origin, row, column, sum);
      if (sum == 0) continue;
      sparse.indices.push_back(column);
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

Features stored_features(DenseMatrix dense) {
  const Count cells = std::ssize(dense.values);
  if (!is_sparse(cells - std::ranges::count(dense.values, 0.0F), cells)) return dense;
  SparseMatrix sparse{.columns = dense.columns};
  for (Count first = 0; first < cells; first += dense.columns) {
    for (std::int32_t column = 0; column < dense.columns; ++column) {
      if (const float value = dense.values[first + column]; value != 0) {
        sparse.indices.push_back(column);
        sparse.values.push_back(value);
      }
    }
    sparse.offsets.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

NodeData nodes_with_features(const NpyArray& array) {
  const std::vector<Count>& shape = array.shape();
  if (shape.empty() || shape.size() > 2) {
    throw InputError("{} has shape {}; features need shape (nodes, features)", array.origin(),
                     array.shape_text());
  }
  require_plausible_nodes(shape[0], array.size(), array.origin());
  const Count width = shape.size() == 2 ? shape[1] : 1;
  require_feature_width(width, array.origin());
  DenseMatrix dense{width, array.floats()};
  for (Count at = 0; at < array.size(); ++at) {
    if (!std::isfinite(dense.values[at]))
      reject_feature(array.origin(), at / width, at % width, dense.values[at]);
  }
  NodeData nodes = NodeData::blank(shape[0]);
  nodes.features = stored_features(std::move(dense));
  return nodes;
}

NodeData nodes_with_features(const SavedMatrix& matrix) {
  require_feature_width(matrix.columns, matrix.origin);
  SparseMatrix sparse = summed_entries(matrix);
  NodeData nodes = NodeData::blank(matrix.rows);
  if (is_sparse(std::ssize(sparse.values), matrix.rows * matrix.columns)) {
    nodes.features = std::move(sparse);
  } else {
    nodes.features = densified(sparse);
  }
  return nodes;
}

void set_random_features(Dataset& dataset, Count width, std::uint64_t seed) {
  NodeData& nodes = dataset.nodes;
  require_memory(nodes.size(), width * Count{sizeof(float)},
                 fmt::format("{} random features for each of {} nodes", width, nodes.size()),
                 "ask for fewer");
  DenseMatrix dense{width, std::vector<float>(nodes.size() * width)};
#pragma omp parallel for schedule(static)
  for (Count row = 0; row < nodes.size(); ++row) {
    Random random(derive_key(seed, Fingerprint().add(nodes.id_of(row, row)).value()));
    for (Count column = 0; column < width; ++column)
      dense.values[row * width + column] = static_cast<float>(random.normal());
  }
  nodes.features = std::move(dense);
  dataset.feature_names = {fmt::format("random, with seed {}", seed)};
}

}  // namespace halognn
