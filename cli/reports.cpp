#include "cli/reports.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace halognn {

namespace {

nlohmann::ordered_json counts_of(const DatasetSummary& dataset) {
  nlohmann::ordered_json counts{
      {"nodes", dataset.nodes}, {"edges", dataset.edges}, {"features", dataset.features}};
  const TaskKind task = dataset.task.kind;
  if (task != TaskKind::links)
    counts[task == TaskKind::classes ? "classes" : "targets"] = dataset.classes();
  counts.update({{"train", dataset.train}, {"valid", dataset.valid}, {"test", dataset.test}});
  if (const auto& profile = dataset.profile) {
    counts.update({{"unlabelled", profile->unlabelled},
                   {"isolated", profile->isolated},
                   {"loops", profile->loops},
                   {"repeats", profile->repeats},
                   {"one_way", profile->one_way}});
  }
  return counts;
}

// With types of node, each name starts with its type's.
std::vector<std::string> feature_names_of(const DatasetSummary& dataset) {
  std::vector<std::string> names = dataset.feature_names.names;
  for (const NodeType& type : dataset.node_types) {
    for (const std::string& name : type.feature_names.names)
      names.push_back(scoped_id(type.name, name));
  }
  return names;
}

std::string split_table(const DatasetSummary& dataset, const ClassCounts& counts) {
  constexpr const char* row = "{:>10} {:>10} {:>10}  {}\n";
  std::string text = fmt::format(row, "train", "valid", "test",
                                 dataset.multi_label ? "label (a node may have several)" : "class");
  const Count listed = std::min(dataset.classes(), most_classes_listed);
  for (Count at = 0; at < listed; ++at)
    text += fmt::format(row, counts.train.at(at), counts.valid.at(at), counts.test.at(at),
                        shown_name(dataset.class_names[at]));
  if (listed < dataset.classes())
    text += fmt::format("'halognn info --json' lists all {}\n", dataset.classes());
  return text;
}

}  // namespace

std::string shown_name(std::string name) {
  // Long names, such as IRIs, often differ only at the end.
  constexpr std::size_t kept = 26;
  if (name.size() > 2 * kept + 8) {
    name = name.substr(0, letter_start(name, kept)) + "..." +
           name.substr(letter_start(name, name.size() - kept));
  }
  const std::string quoted = quote(name);
  return !name.empty() && quoted == '"' + name + '"' ? name : quoted;
}

nlohmann::ordered_json node_counts(const NodeTypes& types) {
  nlohmann::ordered_json counts = nlohmann::ordered_json::object();
  for (const NodeType& type : types) counts[type.name] = type.nodes;
  return counts;
}

std::string to_text(const NodeTypes& types) {
  constexpr const char* row = "{:>10} {:>10}  {}\n";
  std::string text = types.empty() ? "" : fmt::format(row, "nodes", "features", "type");
  for (const NodeType& type :
       std::span(types).first(std::min(std::ssize(types), most_classes_listed)))
    text += fmt::format(row, type.nodes, type.features, shown_name(type.name));
  if (std::ssize(types) > most_classes_listed)
    text += fmt::format("'halognn info --json' lists all {}\n", types.size());
  return text;
}

nlohmann::ordered_json to_json(const DatasetSummary& dataset) {
  nlohmann::ordered_json json = counts_of(dataset);
  const bool of_classes = dataset.task.kind == TaskKind::classes;
  const std::vector<std::string> none;
  if (!of_classes) json["classes"] = 0;
  json.update({{"task", name_of(dataset.task.kind)},
               {"examples", dataset.task.examples()},
               {"multi_label", dataset.multi_label},
               {"weighted", dataset.weighted},
               {"edge_types", dataset.edge_type_names},
               {"edge_features", dataset.edge_features},
               {"feature_names", feature_names_of(dataset)},
               {"node_types", node_counts(dataset.node_types)},
               {"split_by_time", dataset.task.by_time},
               {"class_names", of_classes ? dataset.class_names : none},
               {"target_names", of_classes ? none : dataset.class_names},
               {"id_types", dataset.given_types.ids},
               {"label_type", dataset.given_types.labels},
               {"fingerprint", fmt::format("{:016x}", dataset.fingerprint)}});
  if (const auto& profile = dataset.profile) {
    json["class_counts"] = {{"train", profile->classes.train},
                            {"valid", profile->classes.valid},
                            {"test", profile->classes.test}};
  }
  return json;
}

std::string to_text(const DatasetSummary& dataset) {
  const nlohmann::ordered_json counts = counts_of(dataset);
  std::string text;
  for (const auto& count : counts.items())
    text += fmt::format("{:<10}{:>11}\n", count.key(), count.value().get<Count>());
  if (dataset.weighted) text += "the edges have weights\n";
  if (!dataset.edge_type_names.empty())
    text += fmt::format("the edges have {} type(s)\n", dataset.edge_type_names.size());
  if (dataset.edge_features > 0)
    text += fmt::format("the edges have {} feature(s)\n", dataset.edge_features);
  const TaskFacts& task = dataset.task;
  if (task.kind != TaskKind::classes || task.edge_labels)
    text += fmt::format("the task is {}, and the splits count {}\n", name_of(task.kind),
                        task.examples());
  if (task.by_time) text += "the split is by time\n";
  const auto type_name = [&](std::int32_t type) {
    return shown_name(dataset.node_types[type].name);
  };
  if (task.node_type && task.target_type) {
    text += fmt::format("the {} run from {} to {}\n", task.examples(), type_name(*task.node_type),
                        type_name(*task.target_type));
  } else if (task.node_type) {
    text += fmt::format("the labelled type is {}\n", type_name(*task.node_type));
  } else if (task.is_bipartite()) {
    text += fmt::format("the graph is bipartite, and {} nodes may be targets\n", task.candidates);
  }
  text += to_text(dataset.node_types);
  if (dataset.profile && task.kind == TaskKind::classes &&
      dataset.train + dataset.valid + dataset.test > 0)
    text += split_table(dataset, dataset.profile->classes);
  return text;
}

std::vector<std::string> advice_on(const DatasetSummary& dataset) {
  std::vector<std::string> advice;
  if (dataset.features == 0)
    advice.emplace_back(
        "without features, training learns a row for each node; import --random-features 128 takes "
        "less memory on a large graph");
  if (dataset.classes() > 0 && dataset.train == 0)
    advice.emplace_back(
        "this data can be predicted and scored, but training needs a split; import --split "
        "0.6,0.2,0.2 draws one");
  if (dataset.task.kind == TaskKind::links && dataset.valid + dataset.test == 0)
    advice.emplace_back(
        "no link is held out to be scored; import --split 0.8,0.1,0.1 holds out some");
  if (!dataset.profile) return advice;
  const Profile& profile = *dataset.profile;
  if (profile.repeats > 0)
    advice.push_back(fmt::format("{} edges repeat another; each counts again", profile.repeats));
  if (profile.one_way > 0) {
    advice.push_back(fmt::format(
        "{} of {} edges ({:.1f}%) run one way only; import {} adds their reverses", profile.one_way,
        dataset.edges, 100 * ratio(profile.one_way, dataset.edges),
        dataset.edge_type_names.empty() ? "--undirected" : "--undirected or --add-inverses"));
  }
  const ClassCounts& counts = profile.classes;
  for (Count at = 0; at < std::ssize(counts.train) && dataset.train > 0; ++at) {
    if (counts.train.at(at) > 0 || counts.valid.at(at) + counts.test.at(at) == 0) continue;
    advice.push_back(fmt::format("warning: no training {} has the class {}, which is scored",
                                 dataset.task.edge_labels ? "edge" : "node",
                                 quote(dataset.class_names[at])));
    break;
  }
  return advice;
}

std::string to_text(const PartitionReport& report) {
  constexpr const char* row = "{:>5} {:>11} {:>11} {:>11} {:>13} {:>11} {:>11}\n";
  std::string text =
      fmt::format(row, "part", "owned", "copies", "partials", "edges", "training", "rows sent");
  Count index = 0;
  for (const PartReport& part : report.parts) {
    text += fmt::format(row, index++, part.owned, part.copies, part.partials, part.edges,
                        part.train, part.rows_sent);
  }
  return text + fmt::format(
                    "{}: {} rows an exchange, replication factor {:.3f}, vertex imbalance {:.3f}, "
                    "edge imbalance {:.3f}\n",
                    report.method, report.rows_per_exchange(), report.replication_factor,
                    report.imbalance(&PartReport::owned), report.imbalance(&PartReport::edges));
}

}  // namespace halognn
