// Sparse matrices as SciPy saves them, and edges as NumPy users do.
#pragma once

#include <optional>
#include <string>

#include "datasets/input/array_set.h"
#include "datasets/raw_dataset.h"

namespace halognn {

struct SavedMatrix {
  std::string origin;
  Count rows = 0;
  Count columns = 0;
  EdgeList entries;  // From a row to a column, each with its weight.
};

// PREFIX_indptr, _indices, _shape and _data, or the same after "PREFIX_matrix.".
std::optional<SavedMatrix> take_csr(ArraySet& arrays, const std::string& prefix);

// What scipy.sparse.save_npz writes, in CSR, CSC or COO form.
bool is_scipy_matrix(const ArraySet& arrays);
SavedMatrix take_scipy_matrix(ArraySet& arrays);

// Entry (r, c) is the edge from r to c, unless it is 0.
EdgeList edges_of(SavedMatrix adjacency, const NodeCount& count, const Notify& notify);

// Turns shape (2, edges) into (edges, 2), and refuses any but these. A 2 x 2 array counts as
// (2, edges), which is how PyG has them.
NpyArray edges_as_rows(const NpyArray& pairs);

}  // namespace halognn
