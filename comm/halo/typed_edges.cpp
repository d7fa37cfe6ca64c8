#include "comm/halo/typed_edges.h"

#include "comm/halo/peer_values.h"

namespace halognn {
namespace {

// Collective. Keeps the replicas that are `held`, and tells their owners.
Replicas only_held(Communicator& ranks, const Replicas& all, const std::vector<LocalId>& held) {
  Csr wanted;
  auto next = held.begin();
  for (Count peer = 0; peer < all.lent.rows(); ++peer, wanted.end_row()) {
    for (; next != held.end() && *next < all.held_offsets[peer + 1]; ++next)
      wanted.entries.push_back(narrow<LocalId>(*next - all.held_offsets[peer]));
  }
  const Csr asked = swap_lists(ranks, wanted);
  Replicas kept{wanted.offsets};
  for (Count peer = 0; peer < all.lent.rows(); ++peer, kept.lent.end_row()) {
    for (const LocalId place : asked[peer]) {
      // In a dry run, the peers seem to ask for what this rank asked of them.
      if (place < all.lent.degree(peer)) kept.lent.entries.push_back(all.lent[peer][place]);
    }
  }
  return kept;
}

}  // namespace

void EdgesByType::Numbering::add(LocalId id) {
  if (std::exchange(numbers_[id], 0) == unused) ids_.push_back(id);
}

const std::vector<LocalId>& EdgesByType::Numbering::settle(bool all) {
  for (LocalId id = 0; all && id < std::ssize(numbers_); ++id) add(id);
  sort_ids(std::span(ids_));
  for (LocalId number = 0; number < size(); ++number) numbers_[ids_[number]] = number;
  return ids_;
}

void EdgesByType::Numbering::clear() {
  for (const LocalId id : std::exchange(ids_, {})) numbers_[id] = unused;
}

EdgesByType::EdgesByType(const ShardTopology& topology)
    : topology_(topology),
      owned_(topology.owned()),
      copies_(topology.copies.held()),
      partials_(topology.partials.held()) {
  const std::vector<std::int32_t>& types = topology.edge_data.types;
  by_type_ = group_by_row<Count>(types.empty() ? 0 : std::ranges::max(types) + 1, [&](auto emit) {
    for (Count edge = 0; edge < std::ssize(types); ++edge) emit(types[edge], edge);
  });
}

template <class Visit>
void EdgesByType::for_each_edge(std::int32_t type, Visit visit) const {
  if (type >= by_type_.rows()) return;
  const auto blocks = topology_.edges.all();
  std::size_t block = 0;
  Count first = 0;
  Count row = 0;
  for (const Count edge : by_type_[type]) {
    for (; edge - first >= blocks[block]->size(); row = 0) first += blocks[block++]->size();
    const std::vector<Count>& offsets = blocks[block]->offsets;
    if (edge - first >= offsets[row + 1])
      row = std::upper_bound(offsets.begin() + row, offsets.end(), edge - first) - offsets.begin() -
            1;
    visit(block, narrow<LocalId>(row), edge - first);
  }
}

TypedEdges EdgesByType::of(Communicator& ranks, std::int32_t type) {
  const auto blocks = topology_.edges.all();
  const auto ends = EdgeBlocks::ends(owned_, copies_, partials_);
  for_each_edge(type, [&](std::size_t block, LocalId row, Count edge) {
    ends[block].first->add(blocks[block]->entries[edge]);
    ends[block].second->add(row);
  });
  TypedEdges own{.copies = only_held(ranks, topology_.copies, copies_.settle()),
                 .partials = only_held(ranks, topology_.partials, partials_.settle())};
  for (const Replicas* replicas : {&own.copies, &own.partials}) {
    for (const LocalId vertex : replicas->lent.entries) owned_.add(vertex);
  }
  if (owned_.size() == 0 && topology_.owned() > 0) owned_.add(0);
  // Taking rows out and adding them back pays only if it leaves out half of them.
  const bool keeps_all = 2 * owned_.size() > topology_.owned();
  const std::vector<LocalId>& vertices = owned_.settle(keeps_all);
  if (!keeps_all) own.vertices = vertices;
  for (Replicas* replicas : {&own.copies, &own.partials}) {
    for (LocalId& vertex : replicas->lent.entries) vertex = owned_[vertex];
  }

  const auto end_rows_before = [&](std::size_t block, Count row) {
    WeightedCsr& kept = *own.edges.all()[block];
    while (kept.rows() < row) kept.end_row();
  };
  for_each_edge(type, [&](std::size_t block, LocalId row, Count edge) {
    end_rows_before(block, (*ends[block].second)[row]);
    WeightedCsr& kept = *own.edges.all()[block];
    kept.entries.push_back((*ends[block].first)[blocks[block]->entries[edge]]);
    if (!blocks[block]->weights.empty()) kept.weights.push_back(blocks[block]->weights[edge]);
  });
  for (std::size_t block = 0; block < blocks.size(); ++block)
    end_rows_before(block, ends[block].second->size());
  for (Numbering* numbering : {&owned_, &copies_, &partials_}) numbering->clear();
  return own;
}

}  // namespace halognn
