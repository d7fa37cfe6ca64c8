#include "datasets/links/given_pairs.h"

#include "base/error.h"
#include "datasets/links/candidates.h"
#include "datasets/links/distinct_pairs.h"
#include "datasets/links/negatives.h"
#include "datasets/saved_matrix.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

// Returns how many there are.
Count add_listed_pairs(const std::optional<NpyArray>& array, std::int32_t label, Split split,
                       Dataset& dataset) {
  if (!array || array->size() == 0) return 0;
  const NpyArray rows = edges_as_rows(*array);
  Count pair = 0;
  rows.integer_blocks()([&](const std::vector<GlobalId>& ids) {
    for (auto ends = ids.begin(); ends != ids.end(); ends += 2, ++pair) {
      for (const GlobalId id : {ends[0], ends[1]}) {
        if (id >= 0 && id < dataset.nodes.size()) continue;
        throw InputError(
            "{}, pair {}: there is no node {} among {}; number nodes from 0, or give their number "
            "as num_nodes",
            array->origin(), pair, id, dataset.nodes.size());
      }
      dataset.pairs.add({narrow<PackedId>(ends[0]), narrow<PackedId>(ends[1])}, label, split);
    }
  });
  return pair;
}

// Calls visit(ends, whether it is a link, split).
template <class Visit>
void for_each_given(const SpooledPairs& pairs, Visit visit) {
  pairs.blocks()([&](const ListedPairs& block) {
    for (Count at = 0; at < block.data.size(); ++at)
      visit(Ends{block.ends[2 * at], block.ends[2 * at + 1]}, block.data.labels[at] == is_link,
            Split{block.data.splits[at]});
  });
}

// The edges that are links. Loops are none.
EdgeList links_among(const RawDataset& raw) {
  EdgeList links;
  const auto type = raw.dataset.task.link_type;
  raw.edges.batches()([&](const EdgeBatch& batch) {
    for (Count at = 0; at < batch.size(); ++at) {
      const Ends ends = batch.ends[at];
      if (ends.source != ends.destination && (!type || batch.data.types[at] == type))
        links.ends.push_back(ends);
    }
  });
  return links;
}

// A bipartite graph often has its edges both ways, and then only the pairs tell its sides apart.
void turn_like_pairs(const Dataset& dataset, EdgeList& links) {
  std::vector<bool> is_source(dataset.nodes.size());
  std::vector<bool> is_target(dataset.nodes.size());
  for_each_given(dataset.pairs, [&](Ends ends, bool linked, Split /*split*/) {
    if (linked) is_source[ends.source] = is_target[ends.destination] = true;
  });
  links.ends.update([&](Ends& ends) {
    if (is_target[ends.source] || is_source[ends.destination]) ends = ends.reversed();
  });
}

// A link may well recur at a later time, but most of them do only by mistake.
void refuse_seen_links(const RawDataset& raw, const ImportOptions& options,
                       const std::string& origin, const Notify& notify) {
  EdgeList seen = links_among(raw);
  seen.ends.update([](Ends& ends) { ends = in_pair_order(ends); });
  EdgeList held_out;
  for_each_given(raw.dataset.pairs, [&](Ends ends, bool linked, Split split) {
    if (linked) (split == Split::train ? seen : held_out).ends.push_back(in_pair_order(ends));
  });
  const Count nodes = raw.dataset.nodes.size();
  const Count all = held_out.size();
  Count leaked = 0;
  for_each_row(sort_edges(std::move(held_out), nodes), sort_edges(std::move(seen), nodes),
               [&](std::span<const PackedId> scored, std::span<const PackedId> known) {
                 for (const PackedId other : scored)
                   leaked += std::ranges::binary_search(known, other) ? 1 : 0;
               });
  if (leaked == 0) return;
  const std::string fact = fmt::format(
      "{}: {} of the {} validation and test pairs are edges or training pairs, in one direction "
      "or the other",
      origin, leaked, all);
  if (2 * leaked <= all || options.labels.as_given) return notify("warning: " + fact);
  throw InputError(
      "{}, which would inflate the scores; take them out of edge_index and train_pairs, or pass "
      "--labels-as-given if links do recur",
      fact);
}

}  // namespace

bool has_given_pairs(const ArraySet& arrays) {
  return arrays.has({"train_pairs"}) || arrays.has({"valid_pairs", "val_pairs"}) ||
         arrays.has({"test_pairs"});
}

void take_given_pairs(ArraySet& arrays, RawDataset& raw) {
  const auto take = [&](Split split, const std::string& name, const std::string& other) {
    const auto links = arrays.take({name + "_pairs", other + "_pairs"});
    const auto negatives = arrays.take({name + "_negatives", other + "_negatives"});
    const Count positives = add_listed_pairs(links, is_link, split, raw.dataset);
    if (add_listed_pairs(negatives, no_link, split, raw.dataset) > 0 && positives == 0)
      throw InputError("{} has no links to be ranked against; add {}_pairs, or remove it",
                       negatives->origin(), name);
  };
  take(Split::train, "train", "training");
  take(Split::valid, "valid", "val");
  take(Split::test, "test", "testing");
  raw.has_given_pairs = true;
  raw.dataset.task.kind = TaskKind::links;
}

void complete_given_pairs(RawDataset& raw, const ImportOptions& options, const std::string& origin,
                          const Notify& notify) {
  if (!options.split.empty()) {
    throw InputError(
        "{} lists its own pairs for training and scoring; leave out --split, or leave out those "
        "arrays with --ignore-files '*_pairs*,*_negatives*'",
        origin);
  }
  refuse_seen_links(raw, options, origin, notify);
  Dataset& dataset = raw.dataset;
  EdgeList known = links_among(raw);
  turn_like_pairs(dataset, known);
  std::map<std::pair<Split, bool>, Count> counts;
  for_each_given(dataset.pairs, [&](Ends ends, bool linked, Split split) {
    ++counts[{split, linked}];
    if (linked) known.ends.push_back(ends);
  });
  find_candidates(dataset, known);
  for_each_given(dataset.pairs, [&](Ends ends, bool linked, Split /*split*/) {
    if (!linked) known.ends.push_back(ends);
  });
  const auto lacking = [&](Split split) {
    return counts[{split, false}] > 0 ? 0 : counts[{split, true}];
  };
  if (lacking(Split::train) + lacking(Split::valid) + lacking(Split::test) > 0)
    add_negatives(dataset, std::move(known), {lacking(Split::valid), lacking(Split::test)},
                  options.seed, origin);
}

}  // namespace halognn
