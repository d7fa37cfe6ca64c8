// One user of a device: a model and a whole graph, loaded once and then run again and again.
#pragma once

#include "bench/inference.h"
#include "device/counted_device.h"
#include "graph/dataset_file.h"
#include "train/placed_model.h"

namespace halognn {

struct Expected {
  std::vector<float> logits;
  std::vector<float> scores;
};

class Tenant {
 public:
  // `alone` is a job of this one rank.
  Tenant(std::unique_ptr<Device> device, Communicator& alone, const InferenceOptions& options);

  [[nodiscard]] const TenantFacts& facts() const { return facts_; }
  Expected outputs();
  // Runs at least once. Every run's scores are checked, and the logits of one more.
  TenantTimes infer_for(double seconds, const Expected& expected);
  // Of one array, while the round's other tenants move theirs.
  void time_transfers(TenantTimes& times);

 private:
  CountedDevice device_;
  std::optional<PlacedGraph> graph_;
  std::optional<PlacedModel> placed_;
  TenantFacts facts_;
};

}  // namespace halognn
