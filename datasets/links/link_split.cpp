#include "datasets/links/link_split.h"

#include <bit>
#include <cmath>

#include "base/error.h"
#include "datasets/links/candidates.h"
#include "datasets/links/distinct_pairs.h"
#include "datasets/links/negatives.h"
#include "datasets/splits.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

// What an edge must remember while it is sorted in pair order. It travels in its type's place.
struct EdgeMark {
  std::int32_t type;
  std::int32_t split;
  bool reversed;

  [[nodiscard]] std::int32_t packed() const { return (type * 16 + split) * 2 + (reversed ? 1 : 0); }
  [[nodiscard]] bool is_in(Split wanted) const { return (split & static_cast<int>(wanted)) != 0; }
  static EdgeMark from(std::int32_t packed) {
    return {packed / 32, packed / 2 % 16, packed % 2 == 1};
  }
};

SpooledGraph sorted_by_pair(RawDataset& raw) {
  EdgeList marked;
  raw.edges.drain()([&](EdgeBatch batch) {
    const std::vector<std::uint8_t> splits =
        read_padded(raw.edge_splits, marked.size(), batch.size(), std::uint8_t{0});
    batch.data.types.resize(batch.size());
    for (Count at = 0; at < batch.size(); ++at) {
      const Ends ends = batch.ends[at];
      batch.data.types[at] =
          EdgeMark{batch.data.types[at], splits[at], ends.source < ends.destination}.packed();
      marked.ends.push_back(in_pair_order(ends));
    }
    marked.data.append(batch.data);
  });
  return sort_edges(std::move(marked), raw.dataset.nodes.size());
}

// What the edges of one pair say together.
struct Link {
  std::array<bool, 2> directions{};  // In pair order, and reversed.
  unsigned splits = 0;

  explicit operator bool() const { return directions[0] || directions[1]; }
};

bool joins_two_nodes(const PairEdges& pair, Count edge) {
  return pair.ends.source != pair.ends.destination &&
         (pair.data.weights.empty() || pair.data.weights[edge] != 0);
}

class LinkSplit {
 public:
  LinkSplit(RawDataset& raw, const ImportOptions& options)
      : raw_(raw),
        dataset_(raw.dataset),
        options_(options),
        has_column_(!raw.edge_splits.empty()),
        graph_(sorted_by_pair(raw)),
        lead_of_links_(std::max<std::size_t>(dataset_.edge_type_names.size(), 1)),
        held_out_from_(dataset_.nodes.size()),
        has_edge_(dataset_.nodes.size()) {
    for (Count row = 0; row < dataset_.nodes.size(); ++row)
      node_keys_.push_back(dataset_.nodes.key_of(row, row));
  }

  void run(const std::string& origin, const Notify& notify) {
    survey();
    if (links_.size() == 0)
      throw InputError("{} has no link between two nodes; check its edges", origin);
    find_candidates(dataset_, links_);
    TaskFacts& task = dataset_.task;
    task.two_way = !task.is_bipartite() && (options_.undirected || raw_.undirected || !is_one_way_);

    raw_.edges = {.data = {.feature_columns = graph_.data.feature_columns}};
    for_each_pair(graph_, [&](const PairEdges& pair) { place(pair); });
    graph_ = {};
    if (dataset_.edge_type_names.empty()) raw_.edges.data.types = {};
    if (raw_.edges.size() == 0)
      throw InputError("{}: every link is held out, which leaves no graph; mark some for training",
                       origin);
    if (const Count links = held_out_.valid + held_out_.test; links > 0)
      notify(fmt::format("{} held-out link(s) leave the graph, and the rest are counted below",
                         links));
    if (mixed_ > 0 && options_.split.empty())
      notify(
          fmt::format("{} pair(s) have edges in several splits, and count for the last of "
                      "train, valid and test",
                      mixed_));
    warn_of_lone_sources(notify);
    add_negatives(dataset_, std::move(links_), held_out_, options_.seed, origin);
  }

 private:
  // A split by time often holds out all the links of a new user.
  void warn_of_lone_sources(const Notify& notify) const {
    Count lone = 0;
    for (std::size_t node = 0; node < has_edge_.size(); ++node)
      lone += has_edge_[node] ? 0 : held_out_from_[node];
    const Count links = held_out_.valid + held_out_.test;
    if (4 * lone <= links) return;
    notify(
        fmt::format("warning: {:.0f}% of the held-out links start at a node that has no edge left, "
                    "so the scores will mostly show how a model does without a node's history; to "
                    "score the others, hold out some links of each node with a split column",
                    100 * ratio(lone, links)));
  }

  [[nodiscard]] Link link_of(const PairEdges& pair) const {
    Link link;
    for (Count edge = pair.first; edge < pair.end; ++edge) {
      const EdgeMark mark = EdgeMark::from(pair.data.types[edge]);
      if (!joins_two_nodes(pair, edge) || mark.type != dataset_.task.link_type.value_or(mark.type))
        continue;
      // By time, only a link's first edges count. The marks of later ones are larger numbers.
      if (dataset_.task.by_time && link && std::cmp_not_equal(mark.split, link.splits)) {
        if (std::cmp_greater(mark.split, link.splits)) continue;
        link = {};
      }
      link.directions[mark.reversed ? 1 : 0] = true;
      link.splits |= mark.split;
    }
    return link;
  }

  [[nodiscard]] std::uint64_t order_of(Ends ends) const {
    return split_order(options_.seed,
                       pair_key(node_keys_[ends.source], node_keys_[ends.destination]));
  }

  void survey() {
    Spool<std::uint64_t> orders;
    for_each_pair(graph_, [&](const PairEdges& pair) {
      const Link link = link_of(pair);
      if (link.directions[0]) links_.ends.push_back(pair.ends);
      if (link.directions[1]) links_.ends.push_back(pair.ends.reversed());
      if (link) orders.push_back(order_of(pair.ends));
      if (link.splits < static_cast<unsigned>(Split::later))
        is_one_way_ |= link.directions[0] != link.directions[1];
      for (Count edge = pair.first; edge < pair.end; ++edge) {
        if (joins_two_nodes(pair, edge))
          lead_of_links_[EdgeMark::from(pair.data.types[edge]).type] += link ? 1 : -1;
      }
    });
    if (options_.split.empty() || dataset_.task.by_time) return;
    cuts_ = SplitCuts(options_.split, [&](double share) {
      const Count place = std::llround(share * static_cast<double>(orders.size()));
      return key_at_place(orders, std::max<Count>(place, 1));
    });
  }

  // It has no bit set for a link that only carries messages.
  [[nodiscard]] Split split_of(const Link& link, std::uint64_t order) const {
    if (dataset_.task.by_time)
      return static_cast<Split>(link.splits % static_cast<unsigned>(Split::later));
    if (has_column_ && options_.split.empty())
      return static_cast<Split>(std::bit_floor(link.splits));
    return cuts_.split_at(order);
  }

  void place(const PairEdges& pair) {
    const Link link = link_of(pair);
    const std::uint64_t order = order_of(pair.ends);
    const Split split = link ? split_of(link, order) : Split::none;
    if (split != Split::none) {
      const bool reversed = dataset_.task.is_bipartite()
                                ? !dataset_.nodes.may_be_source(pair.ends.source)
                                : link.directions[1] && (!link.directions[0] || order % 2 == 1);
      const Ends ends = reversed ? pair.ends.reversed() : pair.ends;
      dataset_.pairs.add(ends, is_link, split);
      if (split != Split::train) ++held_out_from_[ends.source];
    }
    mixed_ += std::popcount(link.splits) > 1 ? 1 : 0;
    const bool is_held_out = split == Split::valid || split == Split::test;
    if (is_held_out) ++(split == Split::valid ? held_out_.valid : held_out_.test);
    for (Count edge = pair.first; edge < pair.end; ++edge) {
      const EdgeMark mark = EdgeMark::from(pair.data.types[edge]);
      const bool came_before = dataset_.task.by_time && mark.is_in(Split::train);
      if (mark.is_in(Split::later) ||
          (is_held_out && !came_before && lead_of_links_[mark.type] > 0))
        continue;
      raw_.edges.ends.push_back(mark.reversed ? pair.ends.reversed() : pair.ends);
      has_edge_[pair.ends.source] = true;
      has_edge_[pair.ends.destination] = true;
      SpooledEdgeData& data = raw_.edges.data;
      if (!pair.data.weights.empty()) data.weights.push_back(pair.data.weights[edge]);
      data.types.push_back(mark.type);
      data.features.append(pair.data.features_of(edge));
    }
  }

  RawDataset& raw_;
  Dataset& dataset_;
  const ImportOptions& options_;
  bool has_column_;
  SpooledGraph graph_;
  // Each type's edges that lie along links, less its others. If most do, as inverses would, the
  // type would give the held-out links away.
  std::vector<Count> lead_of_links_;
  std::vector<std::uint32_t> held_out_from_;  // The held-out links that start at each node.
  std::vector<bool> has_edge_;
  std::vector<std::uint64_t> node_keys_;
  EdgeList links_;  // In each direction that they were given.
  bool is_one_way_ = false;
  SplitCuts cuts_;
  NegativeCounts held_out_;
  Count mixed_ = 0;
};

}  // namespace

std::optional<std::int32_t> chosen_link_type(const Dataset& dataset, const ImportOptions& options,
                                             const std::string& origin) {
  if (options.link_type.empty()) return std::nullopt;
  const std::vector<std::string>& names = dataset.edge_type_names;
  if (const auto found = std::ranges::find(names, composed(options.link_type));
      found != names.end())
    return narrow<std::int32_t>(found - names.begin());
  throw InputError("{} has no edges of the type {}; {}", origin, quote(options.link_type),
                   names.empty()
                       ? "name the types' column with --type-column, or leave out --link-type"
                       : fmt::format("did you mean {}?", quote(nearest(options.link_type, names))));
}

void split_links(RawDataset& raw, const ImportOptions& options, const std::string& origin,
                 const Notify& notify) {
  LinkSplit(raw, options).run(origin, notify);
}

}  // namespace halognn
