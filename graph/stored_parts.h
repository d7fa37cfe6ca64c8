// The pieces that dataset files and shard files have in common.
//
// graph/hdf5_file.h says how an array is stored, and graph/stored_header.h what `header` holds. A
// *list* NAME is two arrays: its row r is NAME[NAME_offsets[r] : NAME_offsets[r + 1]]. Offsets are
// int64, and matrices are row-major. These arrays have a value or a row for each node of a dataset,
// or for each vertex that a shard owns:
//
//   features           float32, with NaN for an unknown value. If `feature_columns` exists, these
//                      are the values of its entries.
//   feature_columns    A list of int32, for sparse features: the columns that have a value.
//                      Types of node share one sparse matrix, in which each has consecutive rows
//                      and columns.
//   labels             int32, with -1 for none.
//   answers            uint8, with several labels a node: 0 for no, 1 for yes and 2 for unknown.
//                      `labels` is then 0 where any is known.
//   values             float64, in a regression, with NaN for an unknown target. `labels` is then 0
//                      where any is known.
//   splits             uint8 bits: 1 training, 2 validation, 4 test, and 8 for what came after the
//                      training examples.
//   names              A list of the ids' UTF-8 bytes. It is absent if the ids are the row numbers.
//   candidate_numbers  int64, if only some nodes may be the targets of links: each node's number
//                      among those, or -1 for a source and -2 for neither.
//
// If the examples are links or edges, `pair_labels`, `pair_splits`, `pair_values` and the dense
// `pair_features` are the same for pairs. A link's label is 1, and a negative's is 0.
//
// Before version 3 no feature is unknown. Version 1 has no `answers`, and its splits may overlap.
#pragma once

#include <string>

#include "graph/stored_header.h"

namespace halognn {

// Some of a file's rows, or all.
struct RowRange {
  Count all;
  Count first = 0;
  Count end = all;
};

// An array without columns need not exist.
template <class T>
std::vector<T> read_rows(const Hdf5Reader& file, const std::string& name, RowRange rows,
                         Count width) {
  if (width == 0) return {};
  const Hdf5Array array(file, name);
  file.require(array.size() == rows.all * width, name);
  return array.read<T>(rows.first * width, (rows.end - rows.first) * width);
}

// `features` take the place of those in `nodes`.
void write_nodes(Hdf5Writer& file, const NodeData& nodes, const FeatureStream& features);
// Without features.
NodeData read_nodes(const Hdf5Reader& file, Count rows, const DatasetSummary& summary);
// The labels, splits and features of pairs.
void write_pair_data(Hdf5Writer& file, const NodeData& data);
NodeData read_pair_data(const Hdf5Reader& file, RowRange rows, const DatasetSummary& summary);

template <class Id>
void write_csr(Hdf5Writer& file, const std::string& name, const BasicCsr<Id>& csr) {
  file.write(name + "_offsets", csr.offsets);
  file.write(name, csr.entries);
}

template <class Id>
BasicCsr<Id> read_csr(const Hdf5Reader& file, const std::string& name, Count rows, Count columns,
                      Count spare = 0) {
  BasicCsr<Id> csr{file.read<Count>(name + "_offsets"), file.read<Id>(name, spare)};
  file.require(has_shape(csr, rows, columns), name);
  return csr;
}

}  // namespace halognn
