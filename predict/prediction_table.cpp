#include "predict/prediction_table.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "base/csv.h"
#include "base/error.h"
#include "predict/applied_model.h"

namespace halognn {
namespace {

// One that no label holds, so that a list of labels has one reading.
std::string separator_for(const std::vector<std::string>& labels) {
  for (const char* separator : {";", "|", ",", "\t"}) {
    if (std::ranges::none_of(labels,
                             [&](const std::string& label) { return contains(label, separator); }))
      return separator;
  }
  throw InputError("the model's labels hold every mark that could separate them; rename some");
}

}  // namespace

std::string TableForm::cell(std::string_view text) const {
  return raw_ids ? raw_csv_cell(text) : csv_cell(text);
}

std::vector<Count> listed_classes(const Model& model, const TableForm& form) {
  if (model.multi_label || form.probabilities == Probabilities::all) {
    std::vector<Count> all(model.class_names.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const auto positive = positive_class_of(model);
  return positive ? std::vector{*positive} : std::vector<Count>{};
}

PredictionTable::PredictionTable(const Model& model, const PlacedGraph& graph,
                                 const Classification& result, std::span<const float> logits,
                                 const TableForm& form)
    : model_(model),
      graph_(graph),
      result_(result),
      logits_(logits),
      form_(form),
      listed_(listed_classes(model, form)),
      label_separator_(model.multi_label ? separator_for(model.class_names) : "") {}

std::string PredictionTable::header() const {
  std::string header = model_.multi_label ? "id,prediction" : "id,prediction,probability";
  for (const Count which : listed_)
    header += ',' + form_.cell("probability_" + model_.class_names[which]);
  return header + '\n';
}

std::string PredictionTable::class_cells(LocalId vertex, std::span<const float> logits) const {
  Count predicted = result_.classes[vertex];
  const double likeliest = result_.probabilities[vertex];
  const double scale = listed_.empty() ? 0 : class_probability(logits, predicted);
  const auto probability_of = [&, best = predicted](Count which) {
    return scale * std::exp(double{logits[which]} - logits[best]);
  };
  if (form_.threshold) {
    const Count positive = positive_class_of(model_).value();
    predicted = probability_of(positive) >= *form_.threshold ? positive : 1 - positive;
  }
  std::string cells = fmt::format("{},{:.6f}", form_.cell(model_.class_names[predicted]),
                                  form_.threshold ? probability_of(predicted) : likeliest);
  // Small probabilities keep their digits, so that they can be ranked.
  for (const Count which : listed_) cells += fmt::format(",{:.9g}", probability_of(which));
  return cells;
}

std::string PredictionTable::label_cells(std::span<const float> logits) const {
  std::vector<std::string_view> labels;
  std::string probabilities;
  for (const Count task : listed_) {
    const double probability = 1 / (1 + std::exp(-double{logits[task]}));
    if (form_.threshold ? probability >= *form_.threshold : logits[task] > 0)
      labels.emplace_back(model_.class_names[task]);
    probabilities += fmt::format(",{:.6f}", probability);
  }
  return form_.cell(fmt::to_string(fmt::join(labels, label_separator_))) + probabilities;
}

std::string PredictionTable::line(LocalId vertex) const {
  const std::size_t classes = listed_.empty() ? 0 : model_.class_names.size();
  const auto logits = logits_.subspan(vertex * classes, classes);
  return fmt::format("{},{}\n",
                     form_.cell(graph_.nodes().id_of(vertex, graph_.dataset_rows()[vertex])),
                     model_.multi_label ? label_cells(logits) : class_cells(vertex, logits));
}

}  // namespace halognn
