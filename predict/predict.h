// Applies a trained model to every node of a graph, and writes the result in the input's order.
#pragma once

#include "predict/applied_model.h"
#include "predict/ordered_output.h"
#include "tasks/task.h"

namespace halognn {

struct PredictOptions : ApplyOptions {
  std::filesystem::path output;
  std::filesystem::path logits;  // These two are empty for none.
  std::filesystem::path embeddings;
  TableForm form;
  bool replace = false;
  ByteSink standard_output;  // Gets the table if its `output` is "-".
};

// Collective. Returns the number of nodes.
Count predict(Communicator& ranks, const PredictOptions& options, const Notify& notify);

}  // namespace halognn
