#include "graph/dataset.h"

#include "base/error.h"
#include "base/fingerprint.h"

namespace halognn {
namespace {

// Tells whether the rows of a matrix are all the same.
class RowComparison {
 public:
  void see(const Features& block) {
    const auto* sparse = std::get_if<SparseMatrix>(&block);
    const Count rows = sparse != nullptr
                           ? sparse->rows()
                           : std::ssize(std::get<DenseMatrix>(block).values) / width_of(block);
    for (GlobalId row = 0; row < rows && !differ_; ++row, ++seen_) {
      Features own = select_rows(block, {&row, 1});
      differ_ = seen_ > 0 && own != first_;
      if (seen_ == 0) first_ = std::move(own);
    }
  }
  [[nodiscard]] bool are_all_alike() const { return seen_ > 1 && !differ_; }

 private:
  Features first_;
  Count seen_ = 0;
  bool differ_ = false;
};

// `rows` sees the features on their way.
std::uint64_t fingerprint_of(const Dataset& dataset, RowComparison& rows) {
  const NodeData& nodes = dataset.nodes;
  const SpooledGraph& graph = dataset.graph;
  // The ids are hashed in 64 bits, since stored models and checkpoints have such fingerprints.
  const Blocks<std::vector<GlobalId>> sources = [&](const auto& visit) {
    graph.sources.blocks()([&](const std::vector<PackedId>& ids) {
      visit({ids.begin(), ids.end()});
    });
  };
  Fingerprint hash;
  hash.add(graph.offsets).add(sources);
  hash.add(nodes.labels).add(nodes.splits).add(nodes.names.offsets).add(nodes.names.entries);
  FeatureStream watched = dataset.features;
  watched.blocks = [&](const auto& visit) {
    dataset.features.blocks([&](Features block) {
      rows.see(block);
      visit(std::move(block));
    });
  };
  hash.add(watched.values());
  if (dataset.features.non_zeros)
    hash.add(dataset.features.offsets()).add(dataset.features.indices());
  for (const std::string& name : dataset.class_names) hash.add(name);
  if (nodes.label_columns > 0) hash.add(nodes.answers);
  if (graph.data.width() > 0) hash.add(graph.data.weights.blocks()).add(graph.data.types.blocks());
  if (graph.data.feature_columns > 0) hash.add(graph.data.features.blocks());
  if (nodes.value_columns > 0) hash.add(nodes.values);
  if (const SpooledPairs& pairs = dataset.pairs; dataset.task.has_pairs()) {
    hash.add(pairs.ends.blocks()).add(pairs.labels.blocks()).add(pairs.splits.blocks());
    hash.add(pairs.values.blocks()).add(pairs.features.blocks()).add(nodes.candidate_numbers);
  }
  for (const NodeType& type : nodes.types)
    hash.add(type.name).add(std::array{type.nodes, type.features});
  if (dataset.task.by_time) hash.add(std::string_view("by time"));
  return hash.value();
}

std::string first_negative_edge(const Dataset& dataset) {
  std::string first;
  if (dataset.graph.data.weights.empty()) return first;
  const auto id = [&](GlobalId row) { return quote(dataset.nodes.id_of(row, row)); };
  dataset.graph.runs()([&](const GraphRun& run) {
    auto weight = run.data.weights.begin();
    run.rows.for_each([&](Count row, GlobalId source) {
      if (*weight < 0 && first.empty())
        first = fmt::format("the edge from {} to {} weighs {}", id(source), id(run.first_row + row),
                            *weight);
      ++weight;
    });
  });
  return first;
}

// The pairs take the nodes' place in the counts.
void count_pairs(const SpooledPairs& pairs, Profile& profile, DatasetSummary& summary) {
  const bool are_links = summary.task.kind == TaskKind::links;
  profile.unlabelled = 0;
  pairs.blocks()([&](const ListedPairs& listed) {
    const NodeData& block = listed.data;
    const auto add = [&](Split split, Count& total, std::vector<Count>& by_class) {
      total += are_links ? count_classes(block, split, 2)[is_link] : block.count_in(split);
      std::ranges::transform(by_class, count_classes(block, split, std::ssize(by_class)),
                             by_class.begin(), std::plus());
    };
    add(Split::train, summary.train, profile.classes.train);
    add(Split::valid, summary.valid, profile.classes.valid);
    add(Split::test, summary.test, profile.classes.test);
    if (are_links) summary.train_negatives += count_classes(block, Split::train, 2)[no_link];
    profile.unlabelled += std::ranges::count(block.labels, unlabelled);
  });
}

bool has_later_edges(const SpooledGraph& graph) {
  bool found = false;
  graph.data.types.for_each(
      [&](Count /*edge*/, std::int32_t type) { found |= type >= later_edge; });
  return found;
}

}  // namespace

DatasetSummary summarise(const Dataset& dataset) {
  RowComparison rows;
  const Count classes =
      dataset.task.kind == TaskKind::classes ? std::ssize(dataset.class_names) : 0;
  Profile profile = profile_of(dataset.graph, dataset.nodes, classes);
  DatasetSummary summary{.nodes = dataset.graph.rows(),
                         .edges = dataset.graph.size(),
                         .features = dataset.features.columns,
                         .train = dataset.nodes.count_in(Split::train),
                         .valid = dataset.nodes.count_in(Split::valid),
                         .test = dataset.nodes.count_in(Split::test),
                         .class_names = dataset.class_names,
                         .fingerprint = fingerprint_of(dataset, rows),
                         .multi_label = dataset.nodes.label_columns > 0,
                         .weighted = !dataset.graph.data.weights.empty(),
                         .negative_edge = first_negative_edge(dataset),
                         .feature_names = dataset.feature_names,
                         .edge_type_names = dataset.edge_type_names,
                         .edge_features = dataset.graph.data.feature_columns,
                         .edge_feature_names = dataset.edge_feature_names,
                         .constant_features = rows.are_all_alike(),
                         .import_flags = dataset.import_flags,
                         .task = dataset.task,
                         .pairs = dataset.pairs.size(),
                         .node_types = dataset.nodes.types,
                         .has_later_edges = dataset.task.by_time && has_later_edges(dataset.graph),
                         .given_types = dataset.given_types};
  if (const auto labelled = dataset.task.node_type)
    profile.unlabelled -= summary.nodes - summary.node_types[*labelled].nodes;
  if (dataset.task.has_pairs()) count_pairs(dataset.pairs, profile, summary);
  summary.profile = std::move(profile);
  return summary;
}

bool are_edge_types(std::span<const std::int32_t> types, const DatasetSummary& dataset) {
  const Count known = std::max<Count>(std::ssize(dataset.edge_type_names), 1);
  return std::ranges::all_of(types, [&](std::int32_t type) {
    if (dataset.has_later_edges && type >= later_edge) type -= later_edge;
    return type >= 0 && type < known;
  });
}

std::vector<std::string> numbered_names(Count count) {
  std::vector<std::string> names(count);
  for (Count index = 0; index < count; ++index) names[index] = std::to_string(index);
  return names;
}

}  // namespace halognn
