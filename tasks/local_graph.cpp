#include "tasks/local_graph.h"

#include "comm/halo/peer_values.h"

namespace halognn {

Graph lists_at_owners(Communicator& ranks, Count owned,
                      const std::function<void(const AddToList&)>& produce) {
  struct Entry {
    LocalId vertex;
    PackedId row;
  };
  BasicCsr<Entry> sent = group_by_row<Entry>(ranks.size(), [&](auto emit) {
    produce([&](Count owner, LocalId vertex, GlobalId row) {
      emit(owner, {vertex, narrow<PackedId>(row)});
    });
  });
  const std::vector<Entry> received = ranks.size() == 1
                                          ? std::move(sent.entries)
                                          : ranks.all_to_all(std::move(sent.entries), sent.offsets);
  Graph lists = group_by_row<PackedId>(owned, [&](auto emit) {
    // In a dry run, the peers seem to send what this rank sent them.
    for (const auto& [vertex, row] : received) {
      if (vertex < owned) emit(vertex, row);
    }
  });
  lists.merge_repeats();
  return lists;
}

KnownLinks known_links_of(Communicator& ranks, const DatasetSummary& dataset,
                          const ShardTopology& topology) {
  std::vector<NodePlace> owned(topology.owned());
  for (LocalId vertex = 0; vertex < topology.owned(); ++vertex)
    owned[vertex] = {narrow<PackedId>(topology.dataset_rows[vertex]),
                     narrow<std::int32_t>(ranks.rank()), vertex};
  const std::vector<NodePlace> copies = from_owners(ranks, topology.copies, owned);
  const std::vector<NodePlace> partials = from_owners(ranks, topology.partials, owned);
  const auto ends = EdgeBlocks::ends(std::as_const(owned), copies, partials);
  const std::optional<std::int32_t> type = dataset.task.link_type;
  const auto lists = [&](bool either_way) {
    return lists_at_owners(ranks, topology.owned(), [&](const AddToList& add) {
      Count edge = 0;
      for (std::size_t block = 0; block < ends.size(); ++block) {
        topology.edges.all()[block]->for_each([&](Count row, LocalId column) {
          const NodePlace& source = (*ends[block].first)[column];
          const NodePlace& target = (*ends[block].second)[row];
          if ((type && topology.edge_data.types[edge++] != type) || source == target) return;
          add(source.owner, source.vertex, target.row);
          if (either_way) add(target.owner, target.vertex, source.row);
        });
      }
    });
  };
  KnownLinks links{lists(false)};
  if (type || !dataset.profile || dataset.profile->one_way > 0) links.either_way = lists(true);
  return links;
}

}  // namespace halognn
