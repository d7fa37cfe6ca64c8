// Applies a trained model to every node of a graph, and writes the result in the input's order.
#pragma once

#include <filesystem>

#include "train/compute.h"

namespace halognn {

struct PredictOptions {
  std::filesystem::path run;     // A run's folder or its model file.
  std::filesystem::path source;  // A dataset or a folder of shards.
  std::filesystem::path output;
  std::filesystem::path logits;  // These two are empty for none.
  std::filesystem::path embeddings;
  bool raw_ids = false;
  bool replace = false;
  ComputeOptions compute;
};

// Collective. Returns the number of nodes.
Count predict(Communicator& ranks, const PredictOptions& options, const Notify& notify);

}  // namespace halognn
