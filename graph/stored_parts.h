// The pieces that dataset files and shard files have in common. docs/formats.md describes them.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "graph/dataset.h"
#include "graph/hdf5_file.h"

namespace halognn {

struct StoredFormat {
  const char* name;
  int version;
};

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

// Stores `header` with the format and the dataset's summary added.
void write_header(Hdf5Writer& file, StoredFormat format, const DatasetSummary& summary,
                  nlohmann::json header);
// Rejects other formats and later versions.
nlohmann::json read_header(const Hdf5Reader& file, StoredFormat format);
DatasetSummary summary_in(const nlohmann::json& header);

// `features` take the place of those in `nodes`.
void write_nodes(Hdf5Writer& file, const NodeData& nodes, const FeatureStream& features);
// Without features.
NodeData read_nodes(const Hdf5Reader& file, Count rows, const DatasetSummary& summary);
// The labels, splits and features of pairs.
void write_pair_data(Hdf5Writer& file, const NodeData& data);
NodeData read_pair_data(const Hdf5Reader& file, RowRange rows, const DatasetSummary& summary);
// It refers to the file.
FeatureStream stream_features(const Hdf5Reader& file, Count rows, Count columns);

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
