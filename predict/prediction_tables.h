// The tables and the matrices that 'predict' writes, in the order of its input. All are collective,
// and only the root has a sink.
#pragma once

#include "predict/applied_model.h"
#include "predict/ordered_output.h"

namespace halognn {

// What the rows of an output stand for: this rank's vertices, or its pairs.
struct OutputRows {
  const char* header;
  std::vector<GlobalId> numbers;  // One that is `total` or more has no row.
  Count total;
  std::function<std::string(LocalId)> ids;
  // Nodes that have types get them as a last column.
  std::function<std::string(LocalId)> type;

  [[nodiscard]] const char* header_end() const { return type ? ",type\n" : "\n"; }
  [[nodiscard]] std::string line_end(LocalId at) const {
    return type ? ',' + type(at) + '\n' : "\n";
  }
};

// They refer to the graph and the form. With `only`, the nodes are those of that type.
OutputRows node_rows(const PlacedGraph& graph, const TableForm& form, const std::string& only = "");
OutputRows pair_rows(const PlacedGraph& graph, Count total, const TableForm& form);

void write_predictions(Communicator& ranks, const ByteSink& sink, const OutputRows& rows,
                       const PredictionColumns& columns, const Outputs& outputs);

// It is an .npy file, unless it `is_table`, with the ids and a column of each name.
void write_matrix(Communicator& ranks, const ByteSink& sink, bool is_table, const OutputRows& rows,
                  std::span<const float> values, const std::vector<std::string>& names,
                  const TableForm& form);

// Each source's `most` best targets that it has no link to. Returns the number of rows.
Count write_best_targets(const ByteSink& sink, const PlacedGraph& graph, const Outputs& outputs,
                         Count most, const TableForm& form);

}  // namespace halognn
