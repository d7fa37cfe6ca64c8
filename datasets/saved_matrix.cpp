#include "datasets/saved_matrix.h"

#include "base/error.h"
#include "datasets/graph_builder.h"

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

void add_entry(SavedMatrix& matrix, Count row, Count column) {
  if (row < 0 || row >= std::min(matrix.rows, max_nodes) || column < 0 ||
      column >= std::min(matrix.columns, max_nodes))
    reject_matrix(matrix);
  matrix.entries.add(row, column);
}

void add_compressed(SavedMatrix& matrix, const NpyArray& offsets, const NpyArray& indices,
                    bool by_column) {
  const std::vector<Count> starts = offsets.integers();
  if (!are_offsets(starts, by_column ? matrix.columns : matrix.rows, indices.size()))
    reject_matrix(matrix);
  Count list = 0;
  indices.integer_blocks()([&](const std::vector<Count>& block) {
    for (const Count index : block) {
      while (matrix.entries.size() == starts[list + 1]) ++list;
      add_entry(matrix, by_column ? index : list, by_column ? list : index);
    }
  });
}

void add_coordinates(SavedMatrix& matrix, const NpyArray& rows, const NpyArray& columns) {
  if (rows.size() != columns.size()) reject_matrix(matrix);
  const Spool<Count> all_rows(rows.integer_blocks());
  columns.integer_blocks()([&](const std::vector<Count>& block) {
    const std::vector<Count> own_rows = all_rows.read(matrix.entries.size(), std::ssize(block));
    for (std::size_t at = 0; at < block.size(); ++at) add_entry(matrix, own_rows[at], block[at]);
  });
}

SavedMatrix with_values(SavedMatrix matrix, const std::optional<NpyArray>& values) {
  Spool<float>& weights = matrix.entries.data.weights;
  if (values) weights = Spool<float>(values->float_blocks());
  while (!values && weights.size() < matrix.entries.size()) weights.push_back(1);
  if (weights.size() != matrix.entries.size() || matrix.columns < 0) reject_matrix(matrix);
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

EdgeList edges_of(SavedMatrix adjacency, const NodeCount& count, const Notify& notify) {
  if (adjacency.rows != count.nodes || adjacency.columns != count.nodes) {
    throw InputError(
        "{}: the adjacency matrix is {} x {}, and {} has {} rows; it needs one row and column a "
        "node",
        adjacency.origin, adjacency.rows, adjacency.columns, count.witness, count.nodes);
  }
  drop_weightless(adjacency.entries, notify);
  return std::move(adjacency.entries);
}

NpyArray edges_as_rows(const NpyArray& pairs) {
  const auto& shape = pairs.shape();
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    throw InputError("{} has shape {}; edges need shape (2, edges) or (edges, 2)", pairs.origin(),
                     pairs.shape_text());
  }
  return shape[0] == 2 ? pairs.transposed() : pairs;
}

}  // namespace halognn
