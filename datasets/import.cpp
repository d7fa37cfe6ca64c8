#include "datasets/import.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/graph_builder.h"
#include "datasets/id_index.h"
#include "datasets/splits.h"
#include "datasets/tables/tables.h"

namespace halognn {
namespace {

// These names go into JSON. Node ids do not, and may be any bytes.
void require_utf8(const std::vector<std::string>& names, const std::string& origin) {
  for (const std::string& name : names) {
    try {
      nlohmann::json(name).dump();
    } catch (const nlohmann::json::type_error&) {
      throw InputError("{}: {} is not UTF-8; save the file in that encoding", origin, quote(name));
    }
  }
}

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

void warn_of_large_edge_features(const Spool<float>& features, const Notify& notify) {
  std::optional<float> large;
  features.for_each([&](Count /*index*/, float value) {
    if (!large && std::abs(value) > 1000) large = value;
  });
  if (!large) return;
  notify(
      fmt::format("warning: an edge feature is {:g}, and train --normalize leaves edge features "
                  "alone; scale them to about 1",
                  *large));
}

void settle_split(Dataset& dataset, const ImportOptions& options, const Notify& notify) {
  NodeData& nodes = dataset.nodes;
  drop_unlabelled_from_splits(nodes, notify);
  if (options.split.empty()) return;
  if (dataset.class_names.empty())
    return notify("warning: no node has a label, so --split has nothing to divide");
  if (std::ranges::count(nodes.splits, 0) < nodes.size())
    notify(
        "warning: --split replaces the data's own split, so scores will not compare with published "
        "ones");
  draw_split(dataset, options.split, options.seed);
}

}  // namespace

RawDataset read_raw_dataset(const ImportOptions& options, const Notify& notify) {
  const TableOptions& tables = options.tables;
  RawDataset raw;
  std::string origin;
  if (options.source.empty()) {
    origin = (tables.nodes.empty() ? tables.edges : tables.nodes).at(0);
    raw = read_tables(options, notify);
  } else {
    Source source({options.source}, options.scratch_parent);
    origin = source.name();
    const Format& format = format_of(source);
    if (options.split_index > 0 && &format != &arrays_format)
      throw InputError("{} is {}, which has one split at most; leave out --split-index", origin,
                       format.name);
    raw = format.read(source, options, notify);
  }
  require_within_limits(raw.dataset, origin);
  require_utf8(raw.dataset.class_names, origin);
  require_utf8(raw.dataset.feature_names, origin);
  if (options.source.empty()) origin = tables.edges[0];
  require_utf8(raw.dataset.edge_type_names, origin);
  require_utf8(raw.dataset.edge_feature_names, origin);
  return raw;
}

Dataset finish_dataset(RawDataset raw, const ImportOptions& options, const Notify& notify) {
  warn_of_large_edge_features(raw.edges.data.features, notify);
  if (options.add_inverses) add_inverses(raw);
  Dataset dataset = std::move(raw.dataset);
  drop_row_numbers(dataset.nodes.names);
  if (options.random_features > 0) {
    if (const Count width = dataset.features.columns; width > 0)
      notify(fmt::format("warning: --random-features replaces the data's own {} features", width));
    set_random_features(dataset, options.random_features, options.seed);
  }
  settle_split(dataset, options, notify);
  set_edges(dataset, std::move(raw.edges), options.undirected || raw.undirected, notify);
  return dataset;
}

}  // namespace halognn
