// A saved model, placed on other data: what 'predict' and 'evaluate' share.
#pragma once

#include "model/files/model_file.h"
#include "train/compute.h"
#include "train/placed_model.h"

namespace halognn {

struct ApplyOptions {
  std::filesystem::path run;     // A run's folder or its model file.
  std::filesystem::path source;  // A dataset or a folder of shards.
  bool other_edges = false;
  ComputeOptions compute;
};

// Only the root calls this. Refuses data that the model does not fit.
Model read_fitting_model(const ApplyOptions& options, Count rank_count, const Notify& notify);

class AppliedModel {
 public:
  // Collective, and only the root has a `model`. Several ranks partition a dataset within
  // `scratch_parent`. `adjust` sees each shard once it is the model's input.
  AppliedModel(Communicator& ranks, Model model, const ApplyOptions& options,
               const std::filesystem::path& scratch_parent, const Notify& notify,
               bool gives_embeddings, const std::function<void(const Model&, Shard&)>& adjust);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const PlacedGraph& graph() const { return *graph_; }
  [[nodiscard]] PlacedModel& placed() { return *placed_; }
  // Collective. Refuses outputs that are not finite. They have embeddings if those were asked for.
  Inferred infer(bool gives_logits);

 private:
  Communicator& ranks_;
  Model model_;
  bool gives_embeddings_;
  Compute compute_;
  std::optional<PlacedGraph> graph_;
  std::optional<PlacedModel> placed_;
};

}  // namespace halognn
