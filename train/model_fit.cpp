#include "train/model_fit.h"

#include "base/error.h"
#include "train/edge_use.h"

namespace halognn {
namespace {

using Names = std::vector<std::string>;

void require_same_columns(const Names& theirs, const Names& ours, const std::string& source,
                          const char* what, const char* remedy) {
  if (theirs.empty() || ours.empty() || theirs == ours) return;
  const auto [found, wanted] = std::ranges::mismatch(theirs, ours);
  throw InputError(
      "{} has the {} {} where the model was trained on {}; import it as the training data was, "
      "with {}",
      source, what, found == theirs.end() ? "of none" : quote(*found),
      wanted == ours.end() ? "none" : quote(*wanted), remedy);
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
  if (theirs.empty() || has_inverses(theirs) != has_inverses(model.edge_type_names)) {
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
        "nodes are "
        "the same and in the same order, adopt it with 'halognn train --init-weights ... --epochs "
        "0'",
        source.string());
  }
  if (!architecture.learned_rows && architecture.features != dataset.features) {
    throw InputError("{} has {} features, but the model takes {}; give data with the same columns",
                     source.string(), dataset.features, architecture.features);
  }
  require_same_columns(dataset.feature_names, model.feature_names, source, "feature",
                       "the same --feature-columns in the same order, or the same --seed");
  check_edge_use(architecture, dataset, source, [](const std::string& /*told in training*/) {});
  if (needs_of(architecture).edge_values) {
    require_same_columns(dataset.edge_feature_names, model.edge_feature_names, source,
                         "edge feature", "the same --edge-feature-columns in the same order");
  }
  if (uses_edge_types(architecture)) require_same_types(model, dataset, source);
  if (model.undirected && dataset.profile && dataset.profile->one_way > 0) {
    notify(
        fmt::format("warning: the model learnt on an undirected graph, and {} has one-way edges; "
                    "import it with --undirected",
                    source.string()));
  }
}

void renumber_edge_types(const Model& model, Shard& shard) {
  if (!uses_edge_types(model.architecture)) return;
  const auto numbers = type_numbers(model, shard.header.dataset.edge_type_names, "the data");
  for (std::int32_t& type : shard.topology.edge_data.types) type = numbers[type];
}

}  // namespace halognn
