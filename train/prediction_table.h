// The lines of the CSV file that 'predict' writes.
#pragma once

#include "model/model_file.h"
#include "train/sharded_model.h"

namespace halognn {

class PredictionTable {
 public:
  // `logits` are needed for a multi-label model alone. With `raw`, no text gets an apostrophe.
  PredictionTable(const Model& model, const ShardedModel& placed, const Classification& result,
                  std::span<const float> logits, bool raw)
      : model_(model), placed_(placed), result_(result), logits_(logits), raw_(raw) {}

  [[nodiscard]] std::string header() const;
  [[nodiscard]] std::string line(LocalId vertex) const;

 private:
  [[nodiscard]] std::string cell(std::string_view text) const;

  const Model& model_;
  const ShardedModel& placed_;
  const Classification& result_;
  std::span<const float> logits_;
  bool raw_;
};

}  // namespace halognn
