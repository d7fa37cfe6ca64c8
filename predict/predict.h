// Applies a trained model to the nodes or the pairs of a graph, and writes the result in the
// input's order.
#pragma once

#include "datasets/import_options.h"
#include "predict/applied_model.h"
#include "predict/ordered_output.h"
#include "tasks/task.h"

namespace halognn {

struct PredictOptions : ApplyOptions {
  std::filesystem::path output;
  std::filesystem::path logits;  // These two are empty for none.
  std::filesystem::path embeddings;
  ImportOptions pairs;       // Its table of edges, if it has one, lists the pairs to score.
  std::optional<Count> top;  // Or this many targets are found for each source.
  TableForm form;
  bool replace = false;
  ByteSink standard_output;  // Gets the table if its `output` is "-".
};

// Collective. Returns the number of rows in the table.
Count predict(Communicator& ranks, const PredictOptions& options, const Notify& notify);

}  // namespace halognn
