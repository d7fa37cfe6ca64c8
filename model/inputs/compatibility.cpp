#include "model/inputs/compatibility.h"

#include <cmath>
#include <set>

#include "base/error.h"
#include "model/inputs/drift.h"
#include "model/inputs/edge_use.h"
#include "model/inputs/feature_match.h"
#include "model/inputs/node_keys.h"

namespace halognn {
namespace {

using Names = std::vector<std::string>;

// For each of the model's types of node, its place among the dataset's.
std::vector<Count> places_of_types(const Model& model, const DatasetSummary& dataset,
                                   const std::string& source) {
  const NodeTypes& own = model.architecture.node_types;
  if (own.empty() != dataset.node_types.empty()) {
    throw InputError(
        "{} has {}, and the model learnt on {}; import it as the training data was, with "
        "--for-model",
        source, own.empty() ? "several types of node" : "one set of nodes",
        own.empty() ? "one set" : "several types");
  }
  std::map<std::string_view, Count> theirs;
  for (const NodeType& type : dataset.node_types) theirs.emplace(type.name, std::ssize(theirs));
  std::vector<Count> places;
  for (const NodeType& type : own) {
    const auto found = theirs.extract(type.name);
    if (!found)
      throw InputError(
          "{} has no nodes of type {}, which the model reads; declare them as it was trained",
          source, quote(type.name));
    places.push_back(found.mapped());
  }
  if (theirs.empty()) return places;
  throw InputError(
      "{} has nodes of type {}, which the model has not seen; remove them, or train again", source,
      quote(theirs.begin()->first));
}

// The model's features in the data: those of the nodes, or of each type, and then those of the
// edges.
std::vector<FeatureMatch> matches_of(const Model& model, const DatasetSummary& dataset,
                                     const std::string& source) {
  const Architecture& architecture = model.architecture;
  const std::vector<Count> places = places_of_types(model, dataset, source);
  std::vector<FeatureMatch> matches(std::max<std::size_t>(places.size(), 1) + 1);
  if (!architecture.learned_rows && !architecture.is_typed()) {
    matches[0] = match_features(model.feature_names, architecture.features, dataset.feature_names,
                                dataset.features, source, "--feature-columns");
  }
  for (std::size_t at = 0; at < places.size(); ++at) {
    const NodeType& own = architecture.node_types[at];
    const NodeType& given = dataset.node_types[places[at]];
    if (own.features == 0) continue;
    matches[at] = match_features(
        own.feature_names.names, own.features, given.feature_names, given.features,
        fmt::format("{}, in its type {},", source, quote(own.name)), "--feature-columns");
  }
  if (reads_edge_features(architecture)) {
    matches.back() = match_features(model.edge_feature_names, architecture.edge_features,
                                    dataset.edge_feature_names, dataset.edge_features, source,
                                    "--edge-feature-columns");
  }
  return matches;
}

void prepare_columns(Features& features, const FeatureMatch& match, const std::vector<float>& fills,
                     const FeatureScaling& scaling) {
  rearrange(features, match);
  fill_unknown(features, fills);
  normalise(features, scaling);
}

void require_same_examples(const Model& model, const DatasetSummary& dataset,
                           const std::string& source) {
  const Names theirs = example_types_of(dataset);
  // New data need not have labels.
  if (theirs == model.example_types || (!model.architecture.decoder && theirs.size() != 1)) return;
  const auto in_words = [](const Names& types) {
    return types.size() == 1 ? "nodes of type " + quote(types[0])
                             : fmt::format("pairs from {} to {}", quote(types[0]), quote(types[1]));
  };
  throw InputError("the model's examples are {}, and {}; import it with --for-model",
                   in_words(model.example_types),
                   theirs.empty() ? source + " has none"
                                  : fmt::format("those of {} are {}", source, in_words(theirs)));
}

std::vector<std::int32_t> type_numbers(const Model& model, const Names& names,
                                       const std::string& source) {
  std::map<std::string_view, std::int32_t> known;
  for (const std::string& name : model.edge_type_names)
    known.emplace(name, narrow<std::int32_t>(known.size()));
  std::vector<std::int32_t> numbers;
  for (const std::string& name : names) {
    if (!known.contains(name)) {
      throw InputError(
          "{} has edges of type {}, which the model has not seen; remove them, or train again",
          source, quote(name));
    }
    numbers.push_back(known[name]);
  }
  return numbers;
}

void require_same_types(const Model& model, const DatasetSummary& dataset,
                        const std::string& source) {
  const auto has_inverses = [](const Names& names) {
    return names.back().starts_with(inverse_prefix);
  };
  const Names& theirs = dataset.edge_type_names;
  if (theirs.empty())
    throw InputError("{} has no edge types, and the model needs them; import it with its types",
                     source);
  if (has_inverses(theirs) != has_inverses(model.edge_type_names)) {
    throw InputError(
        "{} lacks the model's types of edge; import it with its types, and {} --add-inverses, as "
        "the training data was",
        source, has_inverses(model.edge_type_names) ? "with" : "without");
  }
  type_numbers(model, theirs, source);
}

// A table or a key may have been forgotten, or the new data may have no such rows.
void warn_of_absent_edges(const Model& model, const DatasetSummary& dataset,
                          const std::string& source, const Notify& notify) {
  const std::set<std::string_view> present(dataset.edge_type_names.begin(),
                                           dataset.edge_type_names.end());
  const auto absent = std::ranges::find_if(
      model.edge_type_names, [&](const std::string& name) { return !present.contains(name); });
  if (absent == model.edge_type_names.end()) return;
  notify(fmt::format("warning: the model learnt with edges of type {}, and {} has none",
                     quote(*absent), source));
}

bool was_made_undirected(const std::optional<FlagValues>& flags) {
  return flags && flags->contains("--undirected");
}

void require_like_edges(const Model& model, const DatasetSummary& dataset,
                        const std::string& source) {
  const GraphNeeds needs = needs_of(model.architecture);
  if (ignores_edges(needs)) return;
  const auto refuse = [&](const char* then, const char* now, const char* remedy) {
    throw InputError(
        "the model learnt on a graph {}, and {} {}; import it {}, or pass --other-edges if that is "
        "meant",
        then, source, now, remedy);
  };
  if (model.weighted == !dataset.weighted && !model.architecture.feature_weights &&
      std::ranges::any_of(needs.sums, &SumRule::weighted)) {
    dataset.weighted ? refuse("without edge weights", "has them", "with --drop-weights")
                     : refuse("with edge weights", "has none but 1", "with its weights");
  }
  if (!dataset.profile || model.undirected != (dataset.profile->one_way > 0)) return;
  if (*model.undirected) refuse("that is undirected", "has one-way edges", "with --undirected");
  // A directed graph may come to have every reverse.
  if (!dataset.import_flags || was_made_undirected(dataset.import_flags))
    refuse("that is directed", "is undirected", "without --undirected");
}

std::string task_in_words(TaskKind task, bool multi_label, bool edge_labels) {
  if (task == TaskKind::links) return "links";
  return fmt::format("{} for each {}",
                     task == TaskKind::regression ? "numbers"
                     : multi_label                ? "several labels"
                                                  : "one class",
                     edge_labels ? "edge" : "node");
}

// The number of the model's target of that name, in any letter case, or one past the last.
Count target_named(const Model& model, const std::string& name) {
  const Names& known = model.class_names;
  const auto exact = std::ranges::find(known, name);
  return (exact != known.end() ? exact : std::ranges::find(known, folded(name), folded)) -
         known.begin();
}

void match_targets(const Model& model, const Names& names, NodeData& examples) {
  const Count targets = std::ssize(model.class_names);
  std::vector<double> values(examples.size() * targets, NAN);
  for (Count column = 0; column < examples.value_columns; ++column) {
    const Count target = target_named(model, names[column]);
    for (Count row = 0; row < examples.size(); ++row)
      values[row * targets + target] = examples.value(row, column);
  }
  examples.values = std::move(values);
  examples.value_columns = targets;
}

}  // namespace

std::vector<std::string> example_types_of(const DatasetSummary& dataset) {
  Names names;
  for (const auto type : {dataset.task.node_type, dataset.task.target_type}) {
    if (type) names.push_back(dataset.node_types[*type].name);
  }
  return names;
}

void require_fitting_data(const Model& model, const DatasetSummary& dataset,
                          const std::filesystem::path& source, bool other_edges,
                          const Notify& notify) {
  const Architecture& architecture = model.architecture;
  if (architecture.learned_rows && model.row_keys.empty() &&
      dataset.fingerprint != model.dataset_fingerprint) {
    throw InputError(
        "the model learnt a row for each node of another dataset than {}, and does not keep their "
        "ids; save it anew from its own dataset, by train with --init-weights and --epochs 0",
        source.string());
  }
  for (const FeatureMatch& match : matches_of(model, dataset, source)) {
    if (match.unseen.empty()) continue;
    notify(
        fmt::format("the model has not seen {} of the categories, such as {}, which count as blank",
                    match.unseen.size(), quote(match.unseen[0])));
  }
  require_same_examples(model, dataset, source);
  if (architecture.is_typed()) warn_of_absent_edges(model, dataset, source, notify);
  check_edge_use(architecture, dataset, source, [](const std::string& /*told in training*/) {});
  if (uses_edge_types(architecture)) require_same_types(model, dataset, source);
  if (!other_edges) require_like_edges(model, dataset, source);
}

void require_same_task(const Model& model, const DatasetSummary& dataset,
                       const std::filesystem::path& source) {
  if (dataset.classes() == 0 && dataset.task.kind != TaskKind::links) return;
  const std::string own = task_in_words(model.task, model.multi_label, model.has_edge_labels());
  const std::string given =
      task_in_words(dataset.task.kind, dataset.multi_label, dataset.task.edge_labels);
  if (own != given) {
    throw InputError(
        "the model predicts {}, and {} has {}; import its labels as the training data's were, "
        "with --for-model",
        own, source.string(), given);
  }
  for (const std::string& name : dataset.class_names) {
    if (model.task != TaskKind::regression ||
        target_named(model, name) < std::ssize(model.class_names))
      continue;
    throw InputError("{} has the target {}, which the model does not predict; did you mean {}?",
                     source.string(), quote(name), quote(nearest(name, model.class_names)));
  }
}

void share_description(Communicator& ranks, Model& model) {
  const std::string description = ranks.broadcast(ranks.is_root() ? describe_model(model) : "");
  if (!ranks.is_root()) model = described_model(description);
}

void meet_data(Communicator& ranks, Model& model, Shard& shard, const Notify& notify) {
  ranks.together([&] { prepare_inputs(model, shard); });
  warn_of_drift(ranks, model, shard, notify);
  if (const Count fresh = match_learned_rows(ranks, shard, model); fresh > 0)
    notify(fmt::format("{} node(s) are new to the model, and their rows are zeros", fresh));
}

void prepare_inputs(const Model& model, Shard& shard) {
  const DatasetSummary& dataset = shard.header.dataset;
  const std::vector<FeatureMatch> matches = matches_of(model, dataset, "the data");
  if (!model.architecture.learned_rows && !model.architecture.is_typed())
    prepare_columns(shard.nodes.features, matches[0], model.fills, model.scaling);
  std::vector<TypedRows> given = std::exchange(shard.by_type, {});
  for (const Count place : places_of_types(model, dataset, "the data")) {
    const std::size_t at = shard.by_type.size();
    Features& features = shard.by_type.emplace_back(std::move(given[place])).features;
    if (model.architecture.node_types[at].features == 0) features = {};
    prepare_columns(features, matches[at], model.type_inputs[at].fills,
                    model.type_inputs[at].scaling);
  }
  divide_weights(shard.topology, model.weight_unit);
  if (reads_edge_features(model.architecture)) {
    const auto prepare = [&](DenseMatrix& own) {
      Features features = DenseMatrix{dataset.edge_features, std::move(own.values)};
      prepare_columns(features, matches.back(), model.edge_fills, model.edge_scaling);
      own = std::get<DenseMatrix>(std::move(features));
    };
    prepare(shard.topology.edge_data.features);
    if (model.architecture.decoder.features > 0)
      prepare(std::get<DenseMatrix>(shard.pairs.data.features));
  }
  if (!uses_edge_types(model.architecture)) return;
  const auto numbers = type_numbers(model, shard.header.dataset.edge_type_names, "the data");
  for (std::int32_t& type : shard.topology.edge_data.types) type = numbers[type];
  if (auto& type = shard.header.dataset.task.link_type) type = numbers.at(*type);
}

void match_classes(const Model& model, Shard& shard) {
  Names& names = shard.header.dataset.class_names;
  if (names == model.class_names) return;
  if (model.task == TaskKind::regression)
    return match_targets(model, std::exchange(names, model.class_names), shard.examples());
  std::map<std::string, std::int32_t> known;
  for (const std::string& name : model.class_names)
    known.emplace(name, narrow<std::int32_t>(known.size()));
  std::vector<std::int32_t> numbers;
  for (const std::string& name : std::exchange(names, model.class_names)) {
    const auto found = known.find(name);
    numbers.push_back(found != known.end() ? found->second : narrow<std::int32_t>(names.size()));
    if (found == known.end()) names.push_back(name);
  }
  NodeData& nodes = shard.examples();
  if (!shard.header.dataset.multi_label) {
    for (std::int32_t& label : nodes.labels) label = label == unlabelled ? label : numbers[label];
    return;
  }
  // A list that does not name a label denies it, but a missing column says nothing.
  const auto& flags = shard.header.dataset.import_flags;
  const bool are_lists = flags && flags->contains("--label-separator");
  std::vector<std::uint8_t> answers;
  for (const std::int32_t label : nodes.labels) {
    const Answer absent = are_lists && label != unlabelled ? Answer::no : Answer::unknown;
    answers.insert(answers.end(), names.size(), static_cast<std::uint8_t>(absent));
  }
  for (Count at = 0; at < std::ssize(nodes.answers); ++at)
    answers[at / nodes.label_columns * names.size() + numbers[at % nodes.label_columns]] =
        nodes.answers[at];
  nodes.answers = std::move(answers);
  nodes.label_columns = std::ssize(names);
}

void offer_labels(Communicator& ranks, const Model& model, Shard& shard,
                  const std::filesystem::path& source, const Notify& notify) {
  if (!model.architecture.reads_labels()) return;
  const DatasetSummary& dataset = shard.header.dataset;
  ranks.together([&] { require_same_task(model, dataset, source); });
  if (dataset.classes() > 0) match_classes(model, shard);
  const bool has_split = dataset.train + dataset.valid + dataset.test > 0;
  for (Count row = 0; row < shard.nodes.size() && !has_split; ++row) {
    if (shard.nodes.labels[row] != unlabelled) shard.nodes.add_to(Split::train, row);
  }
  std::array known{shard.nodes.count_in(Split::train)};
  ranks.sum(known);
  if (known[0] > 0)
    return notify(fmt::format("the model reads the {} {} label(s)", known[0],
                              has_split ? "training" : "given"));
  notify(fmt::format(
      "warning: the model learnt to lean on the labels of a node's neighbours, and {} has no {}; "
      "import those that are known, or train with --label-input 0",
      source.string(), has_split ? "training labels" : "labels"));
}

}  // namespace halognn
