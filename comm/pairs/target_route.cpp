#include "comm/pairs/target_route.h"

namespace halognn {

TargetRoute route_to(Communicator& ranks, std::span<const NodePlace> targets, Count owned) {
  Csr wanted = group_by_row<LocalId>(ranks.size(), [&](auto emit) {
    for (const NodePlace& target : targets) {
      if (target.owner != ranks.rank()) emit(target.owner, target.vertex);
    }
  });
  wanted.merge_repeats();
  TargetRoute route;
  route.places.reserve(targets.size());
  for (const auto& [row, owner, vertex] : targets) {
    const LocalId* found = std::to_address(std::ranges::lower_bound(wanted[owner], vertex));
    route.places.push_back(owner == ranks.rank() ? vertex
                                                 : ~narrow<LocalId>(found - wanted.entries.data()));
  }
  route.foreign = {wanted.offsets, swap_lists(ranks, wanted)};
  std::vector<LocalId>& lent = route.foreign.lent.entries;
  // In a dry run, the peers seem to ask for what this rank asked of them.
  if (ranks.is_pretending()) std::ranges::fill(lent, 0);
  ranks.together([&] {
    if (!all_below(lent, owned))
      throw InputError("a shard has a pair with a target that no shard holds; partition again");
  });
  return route;
}

TextColumn foreign_ids(Communicator& ranks, const TargetRoute& route,
                       const std::function<std::string(LocalId)>& id_of) {
  const Csr& lent = route.foreign.lent;
  std::vector<Count> lengths;
  TextColumn by_peer;
  for (Count peer = 0; peer < lent.rows(); ++peer) {
    std::string joined;
    for (const LocalId vertex : lent[peer]) {
      const std::string id = id_of(vertex);
      lengths.push_back(std::ssize(id));
      joined += id;
    }
    append_text(by_peer, joined);
  }
  TextColumn ids{.entries = swap_lists(ranks, std::move(by_peer)).entries};
  for (const Count length :
       ranks.swap_rows(std::move(lengths), lent.offsets, route.foreign.held_offsets))
    ids.offsets.push_back(ids.size() + length);
  return ids;
}

}  // namespace halognn
