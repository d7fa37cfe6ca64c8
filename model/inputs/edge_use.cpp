#include "model/inputs/edge_use.h"

#include "base/error.h"

namespace halognn {

bool uses_edge_types(const Architecture& architecture) {
  return std::ranges::any_of(needs_of(architecture).sums, [](const SumRule& sum) {
    return sum.edge_type != SumRule::every_type;
  });
}

void check_edge_use(const Architecture& architecture, const DatasetSummary& dataset,
                    const std::filesystem::path& source, const Notify& notify) {
  const GraphNeeds needs = needs_of(architecture);
  const bool weighs = std::ranges::any_of(needs.sums, &SumRule::weighted);
  if (weighs && !dataset.negative_edge.empty()) {
    throw InputError(
        "{}: {}, and a weighted mean has no meaning for negative weights; correct it, or import "
        "with --drop-weights",
        source.string(), dataset.negative_edge);
  }
  if (needs.edge_weights && !dataset.weighted) {
    throw InputError(
        "{} has no edge weights other than 1 for an edge layer to read; {}", source.string(),
        dataset.edge_features > 0 ? "the model was trained on weights, so import some"
                                  : "import some, or edge features with --edge-feature-columns or "
                                    "edge_attr.npy, or use --message copy-source");
  }
  // Without loops, such a sum gives nothing to a node that no edge reaches, and takes nothing from
  // it.
  const SumRule two_sided{SumRule::Loops::as_given, SumRule::Scaling::symmetric, true};
  if (needs.sums.contains(two_sided) && dataset.profile &&
      2 * dataset.profile->one_way > dataset.edges) {
    throw InputError(
        "lightgcn needs edges that run both ways, and most of those in {} run one way; import it "
        "with --undirected",
        source.string());
  }
  const auto warn_if = [&](bool unused, const char* what, const char* user) {
    if (unused)
      notify(fmt::format("warning: the model does not use the edges' {}; {}", what, user));
  };
  if (ignores_edges(needs)) return;
  warn_if(dataset.weighted && !weighs && !needs.edge_weights, "weights",
          "attention, maxima and weights of another origin do not");
  warn_if(dataset.edge_type_names.size() > 1 && !uses_edge_types(architecture), "types",
          "rgcn does");
  warn_if(dataset.edge_features > 0 && !reads_edge_features(architecture), "features",
          "--model edge does");
}

void weigh_by_feature(ShardTopology& topology) {
  const std::vector<float> values = std::exchange(topology.edge_data.features, {}).values;
  if (const auto negative = std::ranges::find_if(values, [](float value) { return value < 0; });
      negative != values.end()) {
    throw InputError(
        "gcn takes the edges' one feature as their weight, and one is {}; use --model edge, or "
        "import without edge_attr or --edge-feature-columns",
        *negative);
  }
  auto next = values.begin();
  for (WeightedCsr* block : topology.edges.all()) {
    block->weights.assign(next, next + block->size());
    next += block->size();
  }
}

void divide_weights(ShardTopology& topology, float unit) {
  if (unit == 1) return;
  for (WeightedCsr* block : topology.edges.all()) {
    for (float& weight : block->weights) weight /= unit;
  }
}

void require_usable_edges(const Architecture& architecture, const ShardTopology& topology) {
  if (uses_edge_types(architecture) &&
      std::ssize(topology.edge_data.types) != topology.edges.size())
    throw InputError(
        "the shards were made without their edges' types; partition the dataset again");
  const bool divides = std::ranges::any_of(architecture.layers, [](const LayerSpec& spec) {
    return uses_setting(spec, false, "message") && spec.message == Operator::div;
  });
  if (!divides || !needs_of(architecture).edge_weights) return;
  for (const WeightedCsr* block : topology.edges.all()) {
    if (std::ranges::count(block->weights, 0.0F) > 0)
      throw InputError(
          "an edge weighs 0, and --message div would divide by it; remove such edges, or use "
          "another operator");
  }
}

}  // namespace halognn
