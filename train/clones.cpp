#include "train/clones.h"

#include "base/error.h"
#include "comm/halo/peer_values.h"
#include "model/inputs/edge_use.h"
#include "partition/shard_builder.h"

namespace halognn {
namespace {

// A peer has one leaf of a vertex, even if it holds both a copy and a partial.
Csr lent_leaves(const ShardTopology& topology) {
  Csr lent = group_by_row<LocalId>(topology.copies.lent.rows(), [&](auto emit) {
    topology.copies.lent.for_each(emit);
    topology.partials.lent.for_each(emit);
  });
  lent.merge_repeats();
  return lent;
}

// Collective. Which clone each replica that is held here is.
std::vector<LocalId> clones_of(Communicator& ranks, const Replicas& replicas,
                               const Replicas& leaves, Count roots) {
  std::vector<LocalId> places;
  replicas.lent.for_each([&](Count peer, LocalId vertex) {
    places.push_back(narrow<LocalId>(std::ranges::lower_bound(leaves.lent[peer], vertex) -
                                     leaves.lent[peer].begin()));
  });
  places = ranks.swap_rows(std::move(places), replicas.lent.offsets, replicas.held_offsets);
  for (Count peer = 0; peer < ranks.size(); ++peer) {
    for (Count at = replicas.held_offsets[peer]; at < replicas.held_offsets[peer + 1]; ++at)
      places[at] = narrow<LocalId>(places[at] + roots + leaves.held_offsets[peer]);
  }
  return places;
}

// Collective. All four blocks as one.
WeightedCsr edges_of_clones(Communicator& ranks, const ShardTopology& topology,
                            const Replicas& leaves) {
  std::vector<LocalId> owned(topology.owned());
  std::iota(owned.begin(), owned.end(), 0);
  std::vector<LocalId> copies = clones_of(ranks, topology.copies, leaves, topology.owned());
  std::vector<LocalId> partials = clones_of(ranks, topology.partials, leaves, topology.owned());
  const auto ends = EdgeBlocks::ends(owned, copies, partials);
  const auto listed = [&](auto entry_of) {
    return group_by_row<decltype(entry_of(0, 0))>(topology.owned() + leaves.held(), [&](auto emit) {
      Count edge = 0;
      for (std::size_t block = 0; block < ends.size(); ++block) {
        topology.edges.all()[block]->for_each([&](Count row, LocalId source) {
          emit((*ends[block].second)[row], entry_of((*ends[block].first)[source], edge++));
        });
      }
    });
  };
  EdgeData given;
  for (const WeightedCsr* block : topology.edges.all())
    std::ranges::copy(block->weights, std::back_inserter(given.weights));
  NumberedEdges all{listed([](LocalId source, Count /*edge*/) { return source; })};
  if (!given.empty())
    all.numbers = listed([](LocalId /*source*/, Count edge) { return edge; }).entries;
  all.sort_rows();
  EdgeData rest;
  return std::move(all).with_data(given, rest);
}

// Collective. Adds the leaves' rows to the roots'.
void add_leaf_rows(Communicator& ranks, const Replicas& leaves, NodeData& nodes) {
  NodeData lent =
      nodes.select(std::vector<GlobalId>(leaves.lent.entries.begin(), leaves.lent.entries.end()));
  const auto add = [&]<class T>(std::vector<T>& own, std::vector<T>& sent, Count width) {
    std::array offsets{leaves.lent.offsets, leaves.held_offsets};
    for (std::vector<Count>& list : offsets) {
      for (Count& offset : list) offset *= width;
    }
    std::ranges::copy(ranks.swap_rows(std::move(sent), offsets[0], offsets[1]),
                      std::back_inserter(own));
  };
  add(nodes.labels, lent.labels, 1);
  add(nodes.splits, lent.splits, 1);
  add(nodes.answers, lent.answers, nodes.label_columns);
  add(nodes.values, lent.values, nodes.value_columns);
  if (auto* dense = std::get_if<DenseMatrix>(&nodes.features))
    return add(dense->values, std::get<DenseMatrix>(lent.features).values, dense->columns);
  auto& own = std::get<SparseMatrix>(nodes.features);
  auto& sent = std::get<SparseMatrix>(lent.features);
  const std::vector<Count> offsets =
      picked(std::span<const Count>(sent.offsets),
             std::vector<LocalId>(leaves.lent.offsets.begin(), leaves.lent.offsets.end()));
  std::ranges::copy(ranks.all_to_all(std::move(sent.indices), offsets),
                    std::back_inserter(own.indices));
  std::ranges::copy(ranks.all_to_all(std::move(sent.values), offsets),
                    std::back_inserter(own.values));
  std::vector<Count> sizes(own.rows());
  for (Count row = 0; row < own.rows(); ++row) sizes[row] = own.offsets[row + 1] - own.offsets[row];
  for (const Count size : from_owners(ranks, leaves, sizes))
    own.offsets.push_back(own.offsets.back() + size);
}

const char* what_clones_lack(const Architecture& architecture, const DatasetSummary& dataset) {
  if (!needs_of(architecture).walks.empty()) return "attention, maxima or edge messages";
  if (uses_edge_types(architecture)) return "types of edge";
  if (dataset.task.has_pairs()) return "links or the labels of edges";
  if (architecture.is_typed()) return "types of node";
  if (architecture.learned_rows) return "nodes without features";
  if (has_batch_norm(architecture)) return "--norm batch";
  if (architecture.additions.degree_input) return "--degree-input";
  return architecture.reads_labels() ? "--label-input" : nullptr;
}

}  // namespace

void check_clones(const TrainOptions& options, const Architecture& architecture,
                  const DatasetSummary& dataset) {
  if (options.exchange.mode != ExchangeMode::distgnn) return;
  if (const char* lacking = what_clones_lack(architecture, dataset))
    throw InputError(
        "--exchange distgnn has only the paper's sums and means over nodes with features, and no "
        "rule for {}; use --exchange exact",
        lacking);
  // Each bin has buffers and a scale for every vertex.
  constexpr Count most_bins = 100;
  if (options.exchange.delay > most_bins)
    throw InputError("--delay {} is too long for --exchange distgnn; give at most {}",
                     options.exchange.delay, most_bins);
}

Shard shard_of_clones(Communicator& ranks, const Shard& shard) {
  const ShardTopology& whole = shard.topology;
  Replicas leaves{.lent = lent_leaves(whole)};
  const Csr held = swap_lists(ranks, leaves.lent);
  leaves.held_offsets = held.offsets;
  ranks.together([&] { require_local_ids(ranks.rank(), whole.owned() + leaves.held()); });
  const Replicas none{std::vector<Count>(ranks.size() + 1), {std::vector<Count>(ranks.size() + 1)}};
  Shard clones{shard.header,
               {.dataset_rows = whole.dataset_rows, .copies = none, .partials = none},
               shard.nodes};
  ShardTopology& topology = clones.topology;
  std::ranges::copy(from_owners(ranks, leaves, whole.dataset_rows),
                    std::back_inserter(topology.dataset_rows));
  topology.edges.owned_to_owned = edges_of_clones(ranks, whole, leaves);
  topology.edges.copy_to_owned.offsets.resize(topology.owned() + 1);
  clones.nodes.names = {};
  add_leaf_rows(ranks, leaves, clones.nodes);
  topology.leaves = std::move(leaves);
  return clones;
}

}  // namespace halognn
