#include "datasets/saved_matrix.h"

#include "base/error.h"

namespace halognn {
namespace {

[[noreturn]] void reject_matrix(const SavedMatrix& matrix) {
  throw InputError(
      "{}: the arrays are not a sparse matrix of shape {} x {}; save them from matrix.tocsr()",
      matrix.origin, matrix.rows, matrix.columns);
}

SavedMatrix empty_matrix(std::string origin, const NpyArray& shape) {
  if (shape.size() != 2)
    throw InputError("{} is not two numbers; save a two-dimensional matrix", shape.origin());
  const std::vector<Count> extents = shape.integers();
  return {std::move(origin), extents[0], extents[1]};
}

void add_compressed(SavedMatrix& matrix, const NpyArray& offsets, const NpyArray& indices,
                    bool by_column) {
  const Graph lists{offsets.integers(), indices.integers()};
  if (!are_offsets(lists.offsets, by_column ? matrix.columns : matrix.rows, indices.size()))
    reject_matrix(matrix);
  matrix.entries.ends.reserve(2 * lists.size());
  lists.for_each([&](Count list, GlobalId index) {
    by_column ? matrix.entries.add(index, list) : matrix.entries.add(list, index);
  });
}

void add_coordinates(SavedMatrix& matrix, const NpyArray& rows, const NpyArray& columns) {
  if (rows.size() != columns.size()) reject_matrix(matrix);
  std::vector<GlobalId>& ends = matrix.entries.ends;
  ends.resize(2 * rows.size());
  for (const Count side : {0, 1}) {
    const std::vector<GlobalId> ids = (side == 0 ? rows : columns).integers();
    for (Count at = 0; at < rows.size(); ++at) ends[2 * at + side] = ids[at];
  }
}

SavedMatrix with_values(SavedMatrix matrix, const std::optional<NpyArray>& values) {
  EdgeList& entries = matrix.entries;
  entries.data.weights = values ? values->floats() : std::vector<float>(entries.size(), 1);
  if (std::ssize(entries.data.weights) != entries.size() || matrix.columns < 0)
    reject_matrix(matrix);
  for (Count at = 0; at < std::ssize(entries.ends); ++at) {
    if (entries.ends[at] < 0 || entries.ends[at] >= (at % 2 == 0 ? matrix.rows : matrix.columns))
      reject_matrix(matrix);
  }
  return matrix;
}

}  // namespace

std::optional<SavedMatrix> take_csr(ArraySet& arrays, const std::string& prefix) {
  const auto require = [&](const std::string& part) {
    return arrays.require({prefix + "_" + part, prefix + "_matrix." + part});
  };
  if (!arrays.has({prefix + "_indptr", prefix + "_matrix.indptr"})) return std::nullopt;
  const NpyArray indices = require("indices");
  SavedMatrix matrix = empty_matrix(indices.origin(), require("shape"));
  add_compressed(matrix, require("indptr"), indices, false);
  return with_values(std::move(matrix), arrays.take({prefix + "_data", prefix + "_matrix.data"}));
}

bool is_scipy_matrix(const ArraySet& arrays) {
  return arrays.has({"format"}) && arrays.has({"shape"});
}

SavedMatrix take_scipy_matrix(ArraySet& arrays) {
  const std::string form = arrays.require({"format"}).word();
  SavedMatrix matrix = empty_matrix(arrays.origin(), arrays.require({"shape"}));
  arrays.take({"_is_array"});
  if (form == "csr" || form == "csc") {
    add_compressed(matrix, arrays.require({"indptr"}), arrays.require({"indices"}), form == "csc");
  } else if (form == "coo") {
    add_coordinates(matrix, arrays.require({"row"}), arrays.require({"col"}));
  } else {
    throw InputError("{} is a SciPy matrix in {} form; save matrix.tocsr()", arrays.origin(),
                     quote(form));
  }
  if (form != "csr") require_plausible_nodes(matrix.rows, matrix.entries.size(), matrix.origin);
  return with_values(std::move(matrix), arrays.require({"data"}));
}

EdgeList edges_of(SavedMatrix adjacency, const NodeCount& count) {
  if (adjacency.rows != count.nodes || adjacency.columns != count.nodes) {
    throw InputError(
        "{}: the adjacency matrix is {} x {}, and {} has {} rows; it needs one row and column a "
        "node",
        adjacency.origin, adjacency.rows, adjacency.columns, count.witness, count.nodes);
  }
  return std::move(adjacency.entries);
}

EdgeList edges_of(const NpyArray& pairs) {
  const auto& shape = pairs.shape();
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    throw InputError("{} has shape {}; edges need shape (2, edges) or (edges, 2)", pairs.origin(),
                     pairs.shape_text());
  }
  std::vector<GlobalId> ids = pairs.integers();
  if (shape[0] != 2) return {std::move(ids)};
  EdgeList edges;
  edges.ends.reserve(pairs.size());
  for (Count edge = 0; edge < shape[1]; ++edge) edges.add(ids[edge], ids[shape[1] + edge]);
  return edges;
}

}  // namespace halognn
