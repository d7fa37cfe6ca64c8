// The lines of the CSV file that 'predict' writes.
#pragma once

#include "model/files/model_file.h"
#include "train/placed_model.h"

namespace halognn {

enum class Probabilities { positive, all };

inline constexpr std::array probabilities_names{"positive", "all"};

constexpr const char* name_of(Probabilities which) {
  return probabilities_names[static_cast<int>(which)];
}

struct TableForm {
  bool raw_ids = false;  // No text then gets an apostrophe.
  Probabilities probabilities = Probabilities::positive;
  std::optional<double> threshold;  // For the positive class, or for each of several labels.

  [[nodiscard]] std::string cell(std::string_view text) const;
};

// The classes that get a column of probabilities.
std::vector<Count> listed_classes(const Model& model, const TableForm& form);

class PredictionTable {
 public:
  // `logits` are needed only if any classes are listed.
  PredictionTable(const Model& model, const PlacedGraph& graph, const Classification& result,
                  std::span<const float> logits, const TableForm& form);

  [[nodiscard]] std::string header() const;
  [[nodiscard]] std::string line(LocalId vertex) const;

 private:
  [[nodiscard]] std::string class_cells(LocalId vertex, std::span<const float> logits) const;
  [[nodiscard]] std::string label_cells(std::span<const float> logits) const;

  const Model& model_;
  const PlacedGraph& graph_;
  const Classification& result_;
  std::span<const float> logits_;
  TableForm form_;
  std::vector<Count> listed_;
  std::string label_separator_;
};

}  // namespace halognn
