#include "graph/stored_header.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/optional_json.h"
#include "base/shallow_json.h"

namespace halognn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClassCounts, train, valid, test)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GivenTypes, ids, labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, isolated, unlabelled, loops, repeats, one_way, classes)

namespace {

FeatureNames names_in(const nlohmann::json& dataset, const std::string& kind, Count features) {
  FeatureNames names{dataset.at(kind + "_names"),
                     dataset.value(kind + "_widths", std::vector<Count>{})};
  if (std::ssize(names.names) == features) names.widths.assign(features, 1);
  if (names.widths.size() != names.names.size() || !all_below(names.widths, features + 1) ||
      std::accumulate(names.widths.begin(), names.widths.end(), Count{0}) != features)
    names.widths.clear();
  return names;
}

void read_task(const nlohmann::json& dataset, DatasetSummary& summary) {
  TaskFacts& task = summary.task = {task_named(dataset.at("task")), dataset.at("edge_labels"),
                                    dataset.at("two_way")};
  if (!dataset.at("link_type").is_null()) task.link_type = dataset.at("link_type");
  dataset.at("candidates").get_to(task.candidates);
  dataset.at("pairs").get_to(summary.pairs);
  dataset.at("train_negatives").get_to(summary.train_negatives);
  const bool has_type =
      !task.link_type ||
      std::cmp_less(static_cast<std::uint32_t>(*task.link_type), summary.edge_type_names.size());
  if (!has_type || task.candidates < 0 || task.candidates > summary.nodes ||
      (task.has_pairs() && summary.pairs < std::max({summary.train, summary.valid, summary.test})))
    throw InputError("its header has a task that does not fit its sizes");
}

void read_types_and_time(const nlohmann::json& dataset, DatasetSummary& summary) {
  TaskFacts& task = summary.task;
  dataset.at("by_time").get_to(task.by_time);
  dataset.at("later_edges").get_to(summary.has_later_edges);
  summary.node_types = node_types_in(dataset.at("node_types"), summary.features);
  bool fits = true;
  Count rows = 0;
  for (const NodeType& type : summary.node_types)
    fits &= type.first_row == std::exchange(rows, rows + type.nodes);
  for (const auto& [key, type] :
       {std::pair("node_type", &task.node_type), {"target_type", &task.target_type}}) {
    if (dataset.at(key).is_null()) continue;
    *type = dataset.at(key);
    fits &= all_below(std::vector{**type}, std::ssize(summary.node_types));
  }
  if (!fits || (rows > 0 && (rows != summary.nodes ||
                             task.has_pairs() != (task.node_type && task.target_type))))
    throw InputError("its header has types of node that do not fit its sizes");
}

}  // namespace

void write_header(Hdf5Writer& file, StoredFormat format, const DatasetSummary& summary,
                  nlohmann::json header) {
  header["format"] = format.name;
  header["version"] = format.version;
  header["dataset"] = {{"nodes", summary.nodes},
                       {"edges", summary.edges},
                       {"features", summary.features},
                       {"train", summary.train},
                       {"valid", summary.valid},
                       {"test", summary.test},
                       {"class_names", summary.class_names},
                       {"fingerprint", summary.fingerprint},
                       {"multi_label", summary.multi_label},
                       {"weighted", summary.weighted},
                       {"negative_edge", summary.negative_edge},
                       {"feature_names", summary.feature_names.names},
                       {"feature_widths", summary.feature_names.widths},
                       {"edge_type_names", summary.edge_type_names},
                       {"task", name_of(summary.task.kind)},
                       {"edge_labels", summary.task.edge_labels},
                       {"two_way", summary.task.two_way},
                       {"link_type", or_null(summary.task.link_type)},
                       {"candidates", summary.task.candidates},
                       {"pairs", summary.pairs},
                       {"train_negatives", summary.train_negatives},
                       {"by_time", summary.task.by_time},
                       {"later_edges", summary.has_later_edges},
                       {"node_types", json_of(summary.node_types)},
                       {"node_type", or_null(summary.task.node_type)},
                       {"target_type", or_null(summary.task.target_type)}};
  if (summary.edge_features > 0) {
    header["dataset"]["edge_features"] = summary.edge_features;
    header["dataset"]["edge_feature_names"] = summary.edge_feature_names.names;
    header["dataset"]["edge_feature_widths"] = summary.edge_feature_names.widths;
  }
  if (summary.profile) header["dataset"]["profile"] = *summary.profile;
  if (summary.constant_features) header["dataset"]["constant_features"] = true;
  if (summary.import_flags) header["dataset"]["import_flags"] = *summary.import_flags;
  if (summary.given_types != GivenTypes{}) header["dataset"]["given_types"] = summary.given_types;
  const std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  file.write("header", std::vector<char>(text.begin(), text.end()));
}

nlohmann::json read_header(const Hdf5Reader& file, StoredFormat format) {
  if (!file.has("header")) file.reject(fmt::format("is not a {}", format.name));
  const std::vector<char> text = file.read<char>("header");
  nlohmann::json header = parse_shallow_json({text.data(), text.size()});
  file.require(header.is_object(), "header");
  if (const std::string found = header.value("format", "file of another program");
      found != format.name) {
    file.reject(fmt::format("is a {}, not a {}", found, format.name));
  }
  if (const int version = header.value("version", 0); version > format.version) {
    file.reject(fmt::format("has format version {} and needs a newer halognn (this one reads {})",
                            version, format.version));
  }
  return header;
}

DatasetSummary summary_in(const nlohmann::json& header) {
  const nlohmann::json& dataset = header.at("dataset");
  DatasetSummary summary{.nodes = dataset.at("nodes"),
                         .edges = dataset.at("edges"),
                         .features = dataset.at("features"),
                         .train = dataset.at("train"),
                         .valid = dataset.at("valid"),
                         .test = dataset.at("test"),
                         .class_names = dataset.at("class_names"),
                         .fingerprint = dataset.at("fingerprint")};
  if (header.at("version") == 1) return summary;
  dataset.at("multi_label").get_to(summary.multi_label);
  dataset.at("weighted").get_to(summary.weighted);
  dataset.at("negative_edge").get_to(summary.negative_edge);
  summary.feature_names = names_in(dataset, "feature", summary.features);
  dataset.at("edge_type_names").get_to(summary.edge_type_names);
  if (dataset.contains("edge_features")) {
    dataset.at("edge_features").get_to(summary.edge_features);
    summary.edge_feature_names = names_in(dataset, "edge_feature", summary.edge_features);
  }
  if (dataset.contains("profile")) summary.profile = dataset.at("profile").get<Profile>();
  summary.constant_features = dataset.value("constant_features", false);
  if (dataset.contains("import_flags"))
    summary.import_flags = dataset.at("import_flags").get<FlagValues>();
  summary.given_types = dataset.value("given_types", GivenTypes{});
  if (dataset.contains("task")) read_task(dataset, summary);
  if (dataset.contains("node_types")) read_types_and_time(dataset, summary);
  return summary;
}

}  // namespace halognn
