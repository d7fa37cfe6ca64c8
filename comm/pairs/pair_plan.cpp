#include "comm/pairs/pair_plan.h"

namespace halognn {

Pairs in_block_order(const Pairs& pairs, Count rank, Count owned) {
  if (pairs.size() == 0) return pairs;
  const auto order = group_by_row<GlobalId>(2 * owned, [&](auto emit) {
    for (Count at = 0; at < pairs.size(); ++at)
      emit(pairs.sources[at] + (pairs.targets[at].owner == rank ? 0 : owned), at);
  });
  Pairs sorted{.data = pairs.data.select(order.entries)};
  for (const GlobalId at : order.entries)
    sorted.add(pairs.numbers[at], pairs.sources[at], pairs.targets[at]);
  return sorted;
}

PairPlan plan_pairs(Communicator& ranks, const Pairs& pairs, std::vector<LocalId> listed,
                    std::span<const GlobalId> dataset_rows, const NegativeRule& negatives) {
  const Count owned = std::ssize(dataset_rows);
  const Count size = std::ssize(listed);
  TargetRoute route = route_to(ranks, picked(std::span(pairs.targets), listed), owned);
  PairPlan plan{.foreign = std::move(route.foreign), .negatives = negatives};
  ranks.together([&] {
    for (const TargetKind kind : {own_target, foreign_target}) {
      plan.blocks[kind] = std::make_shared<Csr>(group_by_row<LocalId>(owned, [&](auto emit) {
        for (Count at = 0; at < size; ++at) {
          const LocalId place = route.places[at];
          if ((place < 0) == (kind == foreign_target))
            emit(pairs.sources[listed[at]], place < 0 ? ~place : place);
        }
      }));
    }
    const auto by_source = group_by_row<Count>(owned, [&](auto emit) {
      for (Count at = 0; at < size * negatives.each; ++at)
        emit(pairs.sources[listed[at / negatives.each]], at);
    });
    const auto pooled = std::make_shared<Csr>(Csr{by_source.offsets});
    pooled->entries.reserve(by_source.size());
    plan.drawn.resize(by_source.size());
    by_source.for_each([&](Count source, Count at) {
      const PackedId target = pairs.targets[listed[at / negatives.each]].row;
      Random random(derive_key(negatives.key, dataset_rows[source], target, at % negatives.each));
      plan.drawn[at] = size + std::ssize(pooled->entries);
      pooled->entries.push_back(narrow<LocalId>(random.below(negatives.pool_size())));
    });
    plan.blocks[pooled_target] = pooled;
    if (width_of(pairs.data.features) > 0) {
      const std::vector<GlobalId> rows(listed.begin(), listed.end());
      plan.features = std::get<DenseMatrix>(select_rows(pairs.data.features, rows));
    }
  });
  plan.listed = std::move(listed);
  return plan;
}

}  // namespace halognn
