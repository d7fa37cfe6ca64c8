#include "datasets/examples.h"

#include <bit>

#include "base/error.h"
#include "datasets/labels/targets.h"
#include "datasets/links/candidates.h"
#include "datasets/links/given_pairs.h"
#include "datasets/links/link_split.h"
#include "datasets/splits.h"
#include "datasets/time_split.h"
#include "datasets/types/declarations.h"

namespace halognn {
namespace {

void note_replaced_split(const Notify& notify) {
  notify("--split replaces the data's own split, so scores will not compare with published ones");
}

// The examples are the dataset's nodes, or its labelled edges. `divide` gives them their splits.
void settle_labelled(NodeData& examples, const std::function<void()>& divide, Dataset& dataset,
                     const ImportOptions& options, const Notify& notify) {
  const bool of_edges = dataset.task.edge_labels;
  const std::string origin = of_edges ? origin_of_edges(options) : origin_of_nodes(options);
  const bool has_labels = std::ranges::count(examples.labels, unlabelled) < examples.size();
  if (options.labels.task == TaskKind::regression && dataset.task.kind != TaskKind::regression) {
    if (has_labels || !options.repeats_earlier) {
      throw InputError(
          "--task regression needs numbers to predict, and {} gives none; name their column with "
          "--label-column or --edge-label-column, or save them as y.npy",
          origin);
    }
    dataset.task.kind = TaskKind::regression;
  }
  drop_unlabelled_from_splits(examples, of_edges ? "edge" : "node", notify);
  // A configuration file that has a split also serves new data without labels.
  if (!options.split.empty() && (has_labels || !options.declared || !options.repeats_earlier)) {
    if (!has_labels) {
      throw InputError(
          "--split has nothing to divide, since no {} of {} has a label; leave it out, {}, or pass "
          "--task links to predict links",
          of_edges ? "edge" : "node", origin,
          options.source.empty()
              ? "name the labels' column with --label-column or --edge-label-column"
              : "add labels, as docs/data.md shows");
    }
    if (std::ranges::count(examples.splits, 0) < examples.size()) note_replaced_split(notify);
    divide();
  }
  // New data may have a placeholder for its targets.
  if (options.repeats_earlier && examples.count_in(Split::train) == 0) return;
  require_varying_targets(examples, dataset.class_names, origin);
  // Naming one placeholder says nothing of another, or of one that the user has misspelt.
  if (std::ranges::count(options.labels.unlabelled, "") == 0 && !options.labels.as_given)
    refuse_placeholders(examples, dataset.class_names, origin);
}

// An edge's repeats and reverses often have its label, so a drawn split keeps them together.
// The labelled edges are held in memory, whatever the budget.
void settle_labelled_edges(RawDataset& raw, const ImportOptions& options, const Notify& notify) {
  Dataset& dataset = raw.dataset;
  dataset.task.edge_labels = true;
  NodeData edges = std::move(raw.edge_labels);
  if (edges.size() == 0) edges = NodeData::blank(raw.edges.size());
  const Count size = edges.size();
  if (!raw.edge_splits.empty()) edges.splits = raw.edge_splits.read_all();
  edges.splits.resize(size);
  // As with links, an edge in several splits counts for the last.
  for (std::uint8_t& splits : edges.splits) splits = std::bit_floor(splits);
  const std::vector<Ends> ends = raw.edges.ends.read(0, size);
  const auto key_of = [&](Count edge) {
    const auto [source, target] = ends[edge];
    return pair_key(dataset.nodes.key_of(source, source), dataset.nodes.key_of(target, target));
  };
  const auto divide = [&] {
    dataset.task.by_time
        ? split_edges_by_time(raw, edges, options, notify)
        : draw_split(edges, key_of, dataset.class_names, options.split, options.seed);
  };
  settle_labelled(edges, divide, dataset, options, notify);
  if (const NodeTypes& types = dataset.nodes.types; !types.empty()) {
    dataset.task.node_type = narrow<std::int32_t>(type_at(types, ends.at(0).source));
    dataset.task.target_type = narrow<std::int32_t>(type_at(types, ends.at(0).destination));
  }

  for (Count edge = 0; edge < size; ++edge)
    dataset.pairs.add(ends[edge], edges.labels[edge], Split{edges.splits[edge]});
  dataset.pairs.values.append(edges.values);
  const SpooledEdgeData& data = raw.edges.data;
  const Count values = size * data.feature_columns;
  for (Count first = 0; first < values; first += block_values)
    dataset.pairs.features.append(
        data.features.read(first, std::min(block_values, values - first)));
}

void settle_links(RawDataset& raw, const ImportOptions& options, const Notify& notify) {
  Dataset& dataset = raw.dataset;
  const std::string origin = origin_of_edges(options);
  NodeData nodes = NodeData::blank(dataset.nodes.size());
  nodes.names = std::move(dataset.nodes.names);
  nodes.types = std::move(dataset.nodes.types);
  dataset.nodes = std::move(nodes);
  dataset.class_names.clear();
  dataset.task = {.kind = TaskKind::links,
                  .link_type = chosen_link_type(dataset, options, origin),
                  .by_time = dataset.task.by_time};
  if (raw.has_given_pairs) return complete_given_pairs(raw, options, origin, notify);
  if (!options.split.empty() && !raw.edge_splits.empty()) note_replaced_split(notify);
  if (!dataset.nodes.types.empty()) find_linked_types(raw, origin);
  if (dataset.task.by_time) split_links_by_time(raw, options, notify);
  split_links(raw, options, origin, notify);
}

}  // namespace

std::string origin_of_nodes(const ImportOptions& options) {
  return options.tables.nodes.empty() ? origin_of_edges(options) : options.tables.nodes[0].string();
}

std::string origin_of_edges(const ImportOptions& options) {
  if (options.declared) return options.declared->file;
  return options.source.empty() ? options.tables.edges.at(0) : options.source;
}

void require_one_task(const ImportOptions& options) {
  const TableOptions& tables = options.tables;
  const bool of_links = options.labels.task == TaskKind::links;
  if (!tables.edge_label_column.empty() && of_links)
    throw InputError(
        "--edge-label-column learns the labels of edges, and --task links which edges there are; "
        "leave out one of them");
  if (!options.link_type.empty() && !of_links)
    throw InputError("--link-type has no effect without --task links");
  if (!tables.label_separator.empty() &&
      (options.labels.task == TaskKind::regression || !tables.edge_label_column.empty()))
    throw InputError("--label-separator is only for the classes of nodes; leave it out");
  if (!tables.split_column.empty() && tables.nodes.empty() && !options.wants_pairs())
    throw InputError("--split-column needs --nodes, --task links or --edge-label-column");
  if (!tables.time_column.empty() && options.split.empty() && !options.repeats_earlier)
    throw InputError("--time-column orders the examples for --split; add one such as 0.8,0.1,0.1");
}

void settle_examples(RawDataset& raw, const ImportOptions& options, const Notify& notify) {
  raw.dataset.task.by_time = !raw.node_times.values.empty() || !raw.edge_times.values.empty();
  if (!options.tables.time_column.empty() && !options.split.empty() && !raw.dataset.task.by_time) {
    throw InputError(
        "no table of the examples has the column {}; correct --time-column, and if the edges are "
        "the examples, pass --task links or --edge-label-column",
        quote(options.tables.time_column));
  }
  if (raw.has_given_pairs || options.labels.task == TaskKind::links)
    return settle_links(raw, options, notify);
  if (options.wants_pairs()) return settle_labelled_edges(raw, options, notify);
  NodeData& nodes = raw.dataset.nodes;
  const auto key_of = [&](Count row) { return nodes.key_of(row, row); };
  const auto divide = [&] {
    raw.dataset.task.by_time
        ? split_nodes_by_time(raw, options, notify)
        : draw_split(nodes, key_of, raw.dataset.class_names, options.split, options.seed);
  };
  settle_labelled(nodes, divide, raw.dataset, options, notify);
}

}  // namespace halognn
