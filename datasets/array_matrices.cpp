#include "datasets/array_matrices.h"

#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "base/error.h"
#include "graph/dataset.h"

namespace halognn {
namespace {

// Up to this share of non-zeros, features are kept sparse, however they were saved.
constexpr double sparse_density = 0.125;

struct SavedCsr {
  std::string origin;
  Count columns = 0;
  Graph pattern;
  std::vector<float> values;
};

// Reads PREFIX_indptr, _indices, _shape and _data, the arrays of a SciPy CSR matrix.
std::optional<SavedCsr> take_csr(ArraySet& arrays, const std::string& prefix) {
  const auto take = [&](const std::string& part) {
    return arrays.take({prefix + "_" + part, prefix + "_matrix." + part});
  };
  const auto offsets = take("indptr");
  if (!offsets) return std::nullopt;
  const auto indices = take("indices");
  const auto shape = take("shape");
  const auto values = take("data");
  if (!indices || !shape || shape->size() != 2) {
    throw InputError("{0} has {1}_indptr but lacks {1}_indices or a two-number {1}_shape; save all",
                     arrays.origin(), prefix);
  }
  const std::vector<Count> extents = shape->integers();
  SavedCsr csr{indices->origin(),
               extents[1],
               {offsets->integers(), indices->integers()},
               values ? values->floats() : std::vector<float>(indices->size(), 1)};
  if (csr.columns < 0 || !has_shape(csr.pattern, extents[0], csr.columns) ||
      std::ssize(csr.values) != indices->size()) {
    throw InputError(
        "{}: the {}_* arrays are not a CSR matrix of shape {} x {}; save them from matrix.tocsr()",
        arrays.origin(), prefix, extents[0], extents[1]);
  }
  return csr;
}

void check_feature_width(const std::string& origin, Count width) {
  if (width > max_features) {
    throw InputError("{} has {} feature columns, over the limit of {}; reduce them first", origin,
                     width, max_features);
  }
}

void check_finite(const std::string& origin, Count row, Count column, float value) {
  if (!std::isfinite(value)) {
    throw InputError("{}, row {}, column {}: the feature is {} as a float32; make it finite",
                     origin, row, column, value);
  }
}

Features from_dense(const NpyArray& array) {
  if (array.shape().empty() || array.shape().size() > 2) {
    throw InputError("{} has shape {}; features need shape (nodes, features)", array.origin(),
                     array.shape_text());
  }
  const Count width = array.shape().size() == 2 ? array.shape()[1] : 1;
  check_feature_width(array.origin(), width);
  DenseMatrix dense{width, array.floats()};
  Count non_zeros = 0;
  for (Count at = 0; at < array.size(); ++at) {
    const float value = dense.values[at];
    if (!std::isfinite(value)) check_finite(array.origin(), at / width, at % width, value);
    if (value != 0) ++non_zeros;
  }
  if (array.size() == 0 || ratio(non_zeros, array.size()) > sparse_density) return dense;

  SparseMatrix sparse{.columns = width};
  for (Count row = 0; row < array.shape()[0]; ++row) {
    for (std::int32_t column = 0; column < width; ++column) {
      if (const float value = dense.values[row * width + column]; value != 0) {
        sparse.indices.push_back(column);
        sparse.values.push_back(value);
      }
    }
    sparse.offsets.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

Features from_csr(const SavedCsr& saved) {
  check_feature_width(saved.origin, saved.columns);
  SparseMatrix sparse{.columns = saved.columns};
  for (Count row = 0; row < saved.pattern.rows(); ++row) {
    std::map<Count, float> sums;  // Repeated entries add up, as in SciPy.
    for (Count at = saved.pattern.offsets[row]; at < saved.pattern.offsets[row + 1]; ++at) {
      sums[saved.pattern.entries[at]] += saved.values[at];
    }
    for (const auto& [column, value] : sums) {
      check_finite(saved.origin, row, column, value);
      if (value == 0) continue;
      sparse.indices.push_back(narrow<std::int32_t>(column));
      sparse.values.push_back(value);
    }
    sparse.offsets.push_back(std::ssize(sparse.values));
  }
  const Count cells = sparse.rows() * sparse.columns;
  if (cells > 0 && ratio(std::ssize(sparse.values), cells) <= sparse_density) return sparse;

  DenseMatrix dense{sparse.columns, std::vector<float>(cells)};
  for (Count row = 0; row < sparse.rows(); ++row) {
    for (Count at = sparse.offsets[row]; at < sparse.offsets[row + 1]; ++at) {
      dense.values[row * dense.columns + sparse.indices[at]] = sparse.values[at];
    }
  }
  return dense;
}

Graph from_adjacency(const SavedCsr& saved, const std::optional<NodeCount>& count,
                     const Notify& notify) {
  const Count nodes = saved.pattern.rows();
  if (saved.columns != nodes || (count && count->nodes != nodes)) {
    throw InputError(
        "{}: the adjacency matrix is {} x {}{}; it needs one row and column a node", saved.origin,
        nodes, saved.columns,
        count ? fmt::format(", and {} has {} rows", count->witness, count->nodes) : "");
  }
  if (std::ranges::any_of(saved.values, [](float weight) { return weight != 1; })) {
    notify("warning: the adjacency matrix has weights; each stored entry is one unweighted edge");
  }
  return transposed(saved.pattern, nodes);
}

NodeCount count_from_ids(const NpyArray& array, const std::vector<GlobalId>& ids) {
  const GlobalId largest = ids.empty() ? -1 : *std::max_element(ids.begin(), ids.end());
  if (largest > (1 << 20) + 16 * array.size()) {
    throw InputError(
        "{}: node {} is far beyond the {} edges; number the nodes from 0, or import an edge list",
        array.origin(), largest, array.size() / 2);
  }
  return {std::max<Count>(largest + 1, 0), "the graph"};
}

Graph from_edge_index(const NpyArray& array, const std::optional<NodeCount>& given) {
  const auto& shape = array.shape();
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    throw InputError("{} has shape {}; edges need shape (2, edges) or (edges, 2)", array.origin(),
                     array.shape_text());
  }
  const std::vector<GlobalId> ids = array.integers();
  const Count edges = array.size() / 2;
  const bool edge_per_column = shape[0] == 2;
  const NodeCount count = given ? *given : count_from_ids(array, ids);
  for (Count at = 0; at < array.size(); ++at) {
    if (ids[at] >= 0 && ids[at] < count.nodes) continue;
    throw InputError(
        "{}, edge {}: there is no node {}, as {} has {} rows; number nodes from 0, and give each a "
        "row",
        array.origin(), edge_per_column ? at % edges : at / 2, ids[at], count.witness, count.nodes);
  }
  Graph graph = group_by_row<GlobalId>(count.nodes, [&](auto emit) {
    for (Count edge = 0; edge < edges; ++edge) {
      edge_per_column ? emit(ids[edges + edge], ids[edge]) : emit(ids[2 * edge + 1], ids[2 * edge]);
    }
  });
  graph.sort_rows();
  return graph;
}

}  // namespace

std::optional<CountedFeatures> take_features(ArraySet& arrays) {
  if (const auto dense = arrays.take({"x", "features", "node_features", "attr_matrix"})) {
    Features features = from_dense(*dense);
    return CountedFeatures{std::move(features), {dense->shape()[0], dense->origin()}};
  }
  if (const auto saved = take_csr(arrays, "attr")) {
    return CountedFeatures{from_csr(*saved), {saved->pattern.rows(), "the feature matrix"}};
  }
  return std::nullopt;
}

Graph take_graph(ArraySet& arrays, const std::optional<NodeCount>& count, const Notify& notify) {
  if (const auto edges = arrays.take({"edge_index", "edges"}))
    return from_edge_index(*edges, count);
  if (const auto saved = take_csr(arrays, "adj")) return from_adjacency(*saved, count, notify);
  throw InputError(
      "{} holds no edges, and its other arrays are {}; add edge_index.npy, of shape (2, edges)",
      arrays.origin(), arrays.untaken());
}

}  // namespace halognn
