#include "cli/model_report.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "base/optional_json.h"
#include "cli/reports.h"

namespace halognn {
namespace {

std::string some_names(const std::vector<std::string>& names) {
  std::vector<std::string> shown;
  for (Count at = 0; at < std::min(std::ssize(names), most_classes_listed); ++at)
    shown.push_back(shown_name(names[at]));
  return fmt::format("{}{}", fmt::join(shown, ", "), shown.size() < names.size() ? ", ..." : "");
}

}  // namespace

nlohmann::ordered_json to_json(const Model& model) {
  const Architecture& architecture = model.architecture;
  nlohmann::ordered_json layers;
  for (Count layer = 0; layer < architecture.depth(); ++layer)
    layers.push_back(used_settings(architecture.layers[layer], layer + 1 == architecture.depth()));
  const auto positive = positive_class_of(model);
  const bool of_classes = model.task == TaskKind::classes;
  const std::vector<std::string> none;
  const Count learned = learned_row_count(architecture);
  return {{"task", name_of(model.task)},
          {"model", architecture.stack()[0].type},
          {"layers", layers},
          {"stem", architecture.additions.stem},
          {"head", architecture.additions.head},
          {"degree_input", architecture.additions.degree_input},
          {"label_input", as_written(architecture.additions.label_input)},
          {"decoder", architecture.decoder.name()},
          {"weights", model.weights.size()},
          {"features", architecture.learned_rows ? 0 : architecture.features},
          {"learned_rows", learned},
          {"node_types", node_counts(architecture.node_types)},
          {"example_types", model.example_types},
          {"feature_names", model.feature_names},
          {"normalize", name_of(model.scaling.kind)},
          {"classes", of_classes ? architecture.outputs() : 0},
          {"class_names", of_classes ? model.class_names : none},
          {"target_names", of_classes ? none : model.class_names},
          {"multi_label", model.multi_label},
          {"positive_class",
           or_null(positive ? std::optional(model.class_names[*positive]) : std::nullopt)},
          {"metric", model.metric},
          {"undirected", or_null(model.undirected)},
          {"weighted", or_null(model.weighted)},
          {"edge_types", model.edge_type_names},
          {"edge_feature_names", model.edge_feature_names},
          {"import_flags", or_null(model.import_flags)}};
}

std::string to_text(const Model& model) {
  const Architecture& architecture = model.architecture;
  std::string text;
  const auto add = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<14}{}\n", name, value);
  };
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    std::vector<std::string> settings;
    const nlohmann::ordered_json used =
        used_settings(architecture.layers[layer], layer + 1 == architecture.depth());
    for (const auto& [key, value] : used.items())
      settings.push_back(
          key + ' ' +
          (value.is_string() && key != "formula" ? value.get<std::string>() : value.dump()));
    add(fmt::format("layer {}", layer + 1), fmt::to_string(fmt::join(settings, ", ")));
  }
  if (architecture.additions.degree_input) add("also reads", "the nodes' degrees");
  if (architecture.reads_labels()) add("also reads", "the known labels");
  if (architecture.decoder) add("decoder", architecture.decoder.name());
  add("task", fmt::format("{}{}", name_of(model.task), model.has_edge_labels() ? " of edges" : ""));
  add("weights", std::to_string(model.weights.size()));
  add(architecture.learned_rows ? "learned rows" : "features",
      std::to_string(architecture.features));
  if (!architecture.is_typed()) add("named", some_names(model.feature_names));
  for (const NodeType& type : architecture.node_types | std::views::take(most_classes_listed)) {
    if (type.feature_names.names.empty()) continue;
    add("named",
        fmt::format("of {}: {}", shown_name(type.name), some_names(type.feature_names.names)));
  }
  add("normalize", name_of(model.scaling.kind));
  add(model.task == TaskKind::regression ? "targets"
      : model.multi_label                ? "labels"
                                         : "classes",
      some_names(model.class_names));
  if (const auto positive = positive_class_of(model))
    add("positive", shown_name(model.class_names[*positive]));
  add("chosen by", model.metric);
  if (model.undirected)
    add("edges", fmt::format("{}, {}", *model.undirected ? "undirected" : "directed",
                             model.weighted.value_or(false) ? "with weights" : "without weights"));
  add("edge types", some_names(model.edge_type_names));
  add("edge features", some_names(model.edge_feature_names));
  add("examples", some_names(model.example_types));
  return text + to_text(architecture.node_types);
}

}  // namespace halognn
