#include "train/prediction_table.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <cmath>

#include "base/csv.h"

namespace halognn {

std::string PredictionTable::cell(std::string_view text) const {
  return raw_ ? raw_csv_cell(text) : csv_cell(text);
}

std::string PredictionTable::header() const {
  if (!model_.multi_label) return "id,prediction,probability\n";
  std::string header = "id,prediction";
  for (const std::string& name : model_.class_names) header += ',' + cell("probability_" + name);
  return header + '\n';
}

std::string PredictionTable::line(LocalId vertex) const {
  const std::string id = cell(placed_.nodes().id_of(vertex, placed_.dataset_rows()[vertex]));
  const std::vector<std::string>& names = model_.class_names;
  if (!model_.multi_label) {
    return fmt::format("{},{},{:.6f}\n", id, cell(names[result_.classes[vertex]]),
                       result_.probabilities[vertex]);
  }
  std::vector<std::string_view> labels;
  std::string probabilities;
  for (std::size_t task = 0; task < names.size(); ++task) {
    const double logit = logits_[vertex * names.size() + task];
    if (logit > 0) labels.emplace_back(names[task]);
    probabilities += fmt::format(",{:.6f}", 1 / (1 + std::exp(-logit)));
  }
  return fmt::format("{},{}{}\n", id, cell(fmt::to_string(fmt::join(labels, ";"))), probabilities);
}

}  // namespace halognn
