#include "datasets/import.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/examples.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/graph_builder.h"
#include "datasets/ids/id_index.h"
#include "datasets/tables/tables.h"
#include "datasets/types/declared_tables.h"
#include "datasets/types/type_features.h"

namespace halognn {
namespace {

void require_within_limits(const Dataset& dataset, const std::string& origin) {
  if (dataset.nodes.size() == 0)
    throw InputError("{} holds no nodes; check that it was saved whole", origin);
  require_node_memory(dataset.nodes.size(), origin);
  if (std::ssize(dataset.class_names) > max_classes) {
    throw InputError("{} has {} classes, over the limit of {}; merge some", origin,
                     dataset.class_names.size(), max_classes);
  }
  require_feature_width(dataset.features.columns, origin);
}

// R-GCN's convention: a reverse edge has a type of its own.
void add_inverses(RawDataset& raw) {
  std::vector<std::string>& names = raw.dataset.edge_type_names;
  EdgeList& edges = raw.edges;

  if (names.empty()) names = {"edge"};
  const Count types = std::ssize(names);
  if (raw.undirected || 2 * types > max_edge_types) {
    throw InputError(
        "--add-inverses needs a directed graph with at most {} types of edge; leave it out",
        max_edge_types / 2);
  }
  while (edges.data.types.size() < edges.size()) edges.data.types.push_back(0);
  edges.batches()([&](EdgeBatch batch) {
    for (const Ends ends : batch.ends) edges.ends.push_back(ends.reversed());
    for (std::int32_t& type : batch.data.types) type += narrow<std::int32_t>(types);
    edges.data.append(batch.data);
  });
  for (Count type = 0; type < types; ++type) names.push_back(inverse_prefix + names[type]);
}

void require_edges(const EdgeList& edges, const std::string& origin) {
  if (edges.size() == 0)
    throw InputError("{} holds no edges; check that it was saved whole", origin);
  float heaviest = edges.data.weights.empty() ? 1 : 0;
  edges.data.weights.for_each(
      [&](Count /*edge*/, float weight) { heaviest = std::max(heaviest, std::abs(weight)); });
  if (heaviest == underflowed) reject_underflow(origin + ", the weights");
  if (heaviest == 0)
    throw InputError("{}: every edge weighs 0, which is no edge; pass --drop-weights", origin);
}

}  // namespace

RawDataset read_raw_dataset(const ImportOptions& options, const Notify& notify) {
  require_one_task(options);
  RawDataset raw = options.declared ? read_declared_tables(*options.declared, options, notify)
                   : options.source.empty() ? read_tables(options, notify)
                                            : read_source(options, notify);
  require_within_limits(raw.dataset, origin_of_nodes(options));
  require_edges(raw.edges, origin_of_edges(options));
  return raw;
}

Dataset finish_dataset(RawDataset raw, const ImportOptions& options, const Notify& notify) {
  settle_examples(raw, options, notify);
  drop_weightless(raw.edges, notify);
  if (options.add_inverses) add_inverses(raw);
  Dataset dataset = std::move(raw.dataset);
  drop_row_numbers(dataset.nodes.names);
  if (!dataset.nodes.types.empty()) {
    set_type_features(dataset, std::move(raw.type_features), options);
  } else if (options.random_features > 0) {
    if (const Count width = dataset.features.columns; width > 0)
      notify(fmt::format("--random-features replaces the data's own {} features", width));
    dataset.features =
        random_features(dataset.nodes, 0, dataset.nodes.size(), options.random_features,
                        options.seed, dataset.feature_names);
  }
  set_edges(dataset, std::move(raw.edges), options.undirected || raw.undirected, notify);
  return dataset;
}

}  // namespace halognn
