// A cut edge can be served by either of two messages: a copy of its source, sent to the owner of
// its destination, or a partial sum for its destination, made by the owner of its source. A minimum
// vertex cover picks the fewest messages that serve all edges. Balance may then cost a few more.
#include "partition/cover.h"

#include <map>

#include "base/shared_tasks.h"
#include "partition/cuts.h"
#include "partition/vertex_cover.h"

namespace halognn {
namespace {

void move_rows_to_owners(SpreadGraph& graph, const std::vector<PartId>& owners) {
  move_rows(graph, [&](GlobalId vertex) { return rank_of_part(graph.ranks, owners[vertex]); });
}

// Calls visit(is a partial, its edges, whether it is sent) for each message that a cut could send.
template <class Visit>
void for_each_message(const Cut& cut, VertexCover& sent, Visit visit) {
  std::vector<Count> column_sizes(cut.columns);
  for (const PackedId column : cut.edges.entries) ++column_sizes[column];
  for (Count row = 0; row < cut.edges.rows(); ++row)
    visit(true, cut.edges.degree(row), sent.rows[row]);
  for (Count column = 0; column < cut.columns; ++column)
    visit(false, column_sizes[column], sent.columns[column]);
}

struct CoveredPart {
  std::vector<bool> sent;
  std::vector<CutSplit> splits;
  std::vector<Offer> offers;
};

CoveredPart covered(const CutFinder& finder, PartId here) {
  CoveredPart part;
  for (const Cut& cut : finder.cuts_into(here)) {
    VertexCover cover = minimum_vertex_cover(cut.edges, cut.columns);
    CutSplit split{here, cut.there};
    std::map<std::pair<bool, Count>, Count> unsent;
    for_each_message(cut, cover, [&](bool is_partial, Count edges, bool is_sent) {
      part.sent.push_back(is_sent);
      if (is_partial && is_sent) split.most += edges;
      if (!is_partial && !is_sent) split.at_there = split.fewest += edges;
      if (!is_sent) ++unsent[{is_partial, edges}];
    });
    part.splits.push_back(split);
    for (const auto& [kind, messages] : unsent)
      part.offers.push_back({here, cut.there, kind.first, kind.second, messages});
  }
  return part;
}

template <class Item>
std::span<const Item> those_of(const std::vector<Item>& sorted, PartId here, PartId there) {
  const auto found =
      std::ranges::equal_range(sorted, std::pair(here, there), {},
                               [](const Item& item) { return std::pair(item.here, item.there); });
  return {found.begin(), found.end()};
}

// Replaces each edge's column by its home.
void settle(Cut& cut, PartId here, VertexCover sent, const EdgeBalance& balance) {
  std::map<std::pair<bool, Count>, Count> bought;
  for (const Offer& offer : those_of(balance.bought, here, cut.there))
    bought[{offer.is_partial, offer.edges}] += offer.messages;
  Count bound_there = 0;
  for_each_message(cut, sent, [&](bool is_partial, Count edges, auto is_sent) {
    if (const auto left = bought.find({is_partial, edges}); !is_sent && left != bought.end())
      is_sent = left->second-- > 0;
    if (!is_partial && !is_sent) bound_there += edges;
  });
  Count free_there = those_of(balance.splits, here, cut.there).front().at_there - bound_there;
  for (Count row = 0; row < cut.edges.rows(); ++row) {
    for (PackedId& edge :
         std::span(cut.edges.entries).subspan(cut.edges.offsets[row], cut.edges.degree(row)))
      edge = sent.rows[row] && (!sent.columns[edge] || free_there-- > 0) ? cut.there : here;
  }
}

}  // namespace

Cover cover_for(SpreadGraph& graph, const Capacities& capacities, std::vector<PartId> owners) {
  Communicator& ranks = graph.ranks;
  move_rows_to_owners(graph, owners);
  const std::vector<PartId> own = own_parts(ranks, capacities.parts());
  std::vector<CoveredPart> parts(own.size());
  ranks.together([&] {
    const CutFinder finder(graph.held, owners, capacities.parts());
    for_each_task(std::ssize(own), [&](Count at) { parts[at] = covered(finder, own[at]); });
  });
  Cover cover{std::move(owners)};
  CoveredPart all;
  for (CoveredPart& part : parts) {
    cover.rows += std::ranges::count(cover.sent.emplace_back(std::move(part.sent)), true);
    all.splits.insert(all.splits.end(), part.splits.begin(), part.splits.end());
    all.offers.insert(all.offers.end(), part.offers.begin(), part.offers.end());
    part = {};
  }
  ranks.sum(std::span(&cover.rows, 1));
  all.splits = ranks.joined(std::move(all.splits));
  Loads loads(capacities);
  for (GlobalId vertex = 0; vertex < graph.rows(); ++vertex)
    loads[cover.owners[vertex]] += graph.degree(vertex);
  for (const CutSplit& split : all.splits) {
    loads[split.here] -= split.at_there;
    loads[split.there] += split.at_there;
  }
  cover.balance =
      balance_edges(capacities, loads, std::move(all.splits), ranks.joined(std::move(all.offers)));
  for (const Offer& offer : cover.balance.bought) cover.rows += offer.messages;
  return cover;
}

Assignment place_edges_by(Cover cover, SpreadGraph& graph, Count parts) {
  move_rows_to_owners(graph, cover.owners);
  const std::vector<PartId> own = own_parts(graph.ranks, parts);
  std::vector<PartId> homes;
  graph.ranks.together([&] {
    homes.resize(graph.held.size());
    const CutFinder finder(graph.held, cover.owners, parts);
    for_each_task(std::ssize(own), [&](Count at) {
      const PartId here = own[at];
      std::vector<Cut> cuts = finder.cuts_into(here);
      std::vector<const PackedId*> next(parts);
      auto sent = cover.sent[at].cbegin();
      for (Cut& cut : cuts) {
        const auto columns = sent + cut.edges.rows();
        settle(cut, here, {{sent, columns}, {columns, columns + cut.columns}}, cover.balance);
        sent = columns + cut.columns;
        next[cut.there] = cut.edges.entries.data();
      }
      finder.for_each_edge_into(here, [&](GlobalId /*vertex*/, Count edge, PartId there) {
        homes[edge] = there == here ? here : static_cast<PartId>(*next[there]++);
      });
    });
  });
  return {parts, std::move(cover.owners), std::move(homes)};
}

}  // namespace halognn
