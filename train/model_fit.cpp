#include "train/model_fit.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "model/weight_file.h"
#include "train/edge_use.h"
#include "train/feature_match.h"

namespace halognn {
namespace {

using Names = std::vector<std::string>;

// Columns that came from arrays have no names.
bool differ(const Names& left, const Names& right) {
  return !left.empty() && !right.empty() && left != right;
}

// The model's node features and edge features in the data.
std::array<FeatureMatch, 2> matches_of(const Model& model, const DatasetSummary& dataset,
                                       const std::string& source) {
  const Architecture& architecture = model.architecture;
  std::array<FeatureMatch, 2> matches;
  if (!architecture.learned_rows) {
    matches[0] = match_features(model.feature_names, architecture.features, dataset.feature_names,
                                dataset.features, source, "--feature-columns");
  }
  if (needs_of(architecture).edge_features) {
    matches[1] = match_features(model.edge_feature_names, architecture.edge_features,
                                dataset.edge_feature_names, dataset.edge_features, source,
                                "--edge-feature-columns");
  }
  return matches;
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

}  // namespace

void require_fitting_data(const Model& model, const DatasetSummary& dataset,
                          const std::filesystem::path& source, const Notify& notify) {
  const Architecture& architecture = model.architecture;
  if (architecture.learned_rows && dataset.fingerprint != model.dataset_fingerprint) {
    throw InputError(
        "the model learnt a row for each node of another dataset than {}; give that one, or if the "
        "nodes are the same and in the same order, train on this with the run's --config, "
        "--init-weights and --epochs 0",
        source.string());
  }
  for (const FeatureMatch& match : matches_of(model, dataset, source)) {
    if (match.unseen.empty()) continue;
    notify(
        fmt::format("the model has not seen {} of the categories, such as {}, which count as blank",
                    match.unseen.size(), quote(match.unseen[0])));
  }
  check_edge_use(architecture, dataset, source, [](const std::string& /*told in training*/) {});
  if (uses_edge_types(architecture)) require_same_types(model, dataset, source);
  if (model.weighted == !dataset.weighted &&
      std::ranges::any_of(needs_of(architecture).sums, &Propagation::weighted)) {
    notify(fmt::format("warning: the model learnt {} edge weights, and {} has {}",
                       dataset.weighted ? "without" : "with", source.string(),
                       dataset.weighted ? "them" : "none"));
  }
  if (model.undirected && dataset.profile && dataset.profile->one_way > 0) {
    notify(
        fmt::format("warning: the model learnt on an undirected graph, and {} has one-way edges; "
                    "import it with --undirected",
                    source.string()));
  }
}

std::vector<float> adopt_weights(const std::filesystem::path& path,
                                 const Architecture& architecture, Normalise normalise,
                                 const DatasetSummary& dataset, const Notify& notify) {
  TensorFile file = read_safetensors(path);
  const std::optional<Model> saved = description_in(file);
  std::vector<float> weights = weights_in(std::move(file.tensors), architecture, path);
  if (!saved || saved->architecture.depth() != architecture.depth()) return weights;
  if (uses_edge_types(architecture) && saved->edge_type_names != dataset.edge_type_names) {
    throw InputError(
        "{} has a matrix for each of the edge types {}, but the data has {}; give data with the "
        "same types",
        path.string(), quote(fmt::to_string(fmt::join(saved->edge_type_names, ", "))),
        quote(fmt::to_string(fmt::join(dataset.edge_type_names, ", "))));
  }
  std::set<std::string> others;
  if (saved->normalisation.kind != normalise)
    others.insert(fmt::format("--normalize {}", name_of(saved->normalisation.kind)));
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    const auto then = settings_of(saved->architecture.layers[layer]);
    const auto now = settings_of(architecture.layers[layer]);
    for (const char* key : {"activation", "aggregator", "message"}) {
      if (then[key] != now[key])
        others.insert(fmt::format("--{} {}", key, then[key].get<std::string>()));
    }
  }
  if (differ(saved->feature_names, dataset.feature_names.names))
    others.insert("other feature columns");
  if (needs_of(architecture).edge_features &&
      differ(saved->edge_feature_names, dataset.edge_feature_names.names))
    others.insert("other edge feature columns");
  if (!others.empty())
    notify(fmt::format("warning: unlike this run, {} was trained with {}", path.string(),
                       fmt::join(others, ", ")));
  return weights;
}

void prepare_inputs(const Model& model, Shard& shard) {
  const auto [node_match, edge_match] = matches_of(model, shard.header.dataset, "the data");
  rearrange(shard.nodes.features, node_match);
  fill_unknown(shard.nodes.features, model.fills);
  normalise(shard.nodes.features, model.normalisation);
  if (needs_of(model.architecture).edge_features) {
    DenseMatrix& own = shard.topology.edge_data.features;
    own.columns = shard.header.dataset.edge_features;
    Features features = std::move(own);
    rearrange(features, edge_match);
    fill_unknown(features, model.edge_fills);
    own = std::get<DenseMatrix>(std::move(features));
  }
  if (!uses_edge_types(model.architecture)) return;
  const auto numbers = type_numbers(model, shard.header.dataset.edge_type_names, "the data");
  for (std::int32_t& type : shard.topology.edge_data.types) type = numbers[type];
}

}  // namespace halognn
