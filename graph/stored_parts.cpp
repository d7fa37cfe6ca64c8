#include "graph/stored_parts.h"

namespace halognn {
namespace {

void write_labels(Hdf5Writer& file, const std::string& prefix, const NodeData& data) {
  file.write(prefix + "labels", data.labels);
  if (data.label_columns > 0) file.write(prefix + "answers", data.answers);
  if (data.value_columns > 0) file.write(prefix + "values", data.values);
  file.write(prefix + "splits", data.splits);
}

// Only a dataset's examples have labels.
NodeData read_labels(const Hdf5Reader& file, const std::string& prefix, RowRange rows,
                     const DatasetSummary& summary, bool are_examples) {
  const auto read = [&]<class T>(std::vector<T>& values, const char* name, Count width) {
    values = read_rows<T>(file, prefix + name, rows, width);
  };
  const TaskKind task = summary.task.kind;
  const Count classes = !are_examples ? 0 : task == TaskKind::links ? 2 : summary.classes();
  NodeData data{.label_columns = summary.multi_label ? classes : 0,
                .value_columns = task == TaskKind::regression ? classes : 0};
  read(data.labels, "labels", 1);
  const auto is_label = [&](auto label) { return label >= unlabelled && label < classes; };
  file.require(std::ranges::all_of(data.labels, is_label), prefix + "labels");
  read(data.splits, "splits", 1);
  read(data.answers, "answers", data.label_columns);
  read(data.values, "values", data.value_columns);
  return data;
}

}  // namespace

void write_nodes(Hdf5Writer& file, const NodeData& nodes, const FeatureStream& features) {
  file.write("features", features.non_zeros.value_or(nodes.size() * features.columns),
             features.values());
  if (features.non_zeros) {
    file.write("feature_columns_offsets", nodes.size() + 1, features.offsets());
    file.write("feature_columns", *features.non_zeros, features.indices());
  }
  write_labels(file, "", nodes);
  if (!nodes.candidate_numbers.empty()) file.write("candidate_numbers", nodes.candidate_numbers);
  if (nodes.names.rows() > 0) write_csr(file, "names", nodes.names);
}

NodeData read_nodes(const Hdf5Reader& file, Count rows, const DatasetSummary& summary) {
  NodeData nodes = read_labels(file, "", {rows}, summary, !summary.task.has_pairs());
  nodes.types = summary.node_types;
  nodes.candidates_are_sources = summary.task.candidates > 0 && summary.task.stays_within_type();
  if (summary.task.candidates > 0 && rows > 0) {
    nodes.candidate_numbers = file.read<Count>("candidate_numbers");
    std::vector<Count> numbers = nodes.candidate_numbers;
    std::erase(numbers, only_a_source);
    std::erase(numbers, at_neither_end);
    std::ranges::sort(numbers);
    file.require(std::ssize(nodes.candidate_numbers) == rows &&
                     all_below(numbers, summary.task.candidates) &&
                     std::ranges::adjacent_find(numbers) == numbers.end() &&
                     (rows < summary.nodes || std::ssize(numbers) == summary.task.candidates),
                 "candidate_numbers");
  }
  if (file.has("names")) {
    nodes.names = {file.read<Count>("names_offsets"), file.read<char>("names")};
    file.require(are_offsets(nodes.names.offsets, rows, std::ssize(nodes.names.entries)), "names");
  }
  return nodes;
}

void write_pair_data(Hdf5Writer& file, const NodeData& data) {
  write_labels(file, "pair_", data);
  const auto& features = std::get<DenseMatrix>(data.features);
  if (features.columns > 0) file.write("pair_features", features.values);
}

NodeData read_pair_data(const Hdf5Reader& file, RowRange rows, const DatasetSummary& summary) {
  NodeData data = read_labels(file, "pair_", rows, summary, true);
  const Count columns = summary.pair_features();
  data.features = DenseMatrix{columns, read_rows<float>(file, "pair_features", rows, columns)};
  return data;
}

}  // namespace halognn
