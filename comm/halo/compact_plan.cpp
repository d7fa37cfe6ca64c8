#include "comm/halo/compact_plan.h"

#include "comm/halo/peer_values.h"

namespace halognn {
namespace {

WeightedCsr with_only(const std::vector<LocalId>* rows, const WeightedCsr& block) {
  if (rows == nullptr) return block;
  Count size = 0;
  for (const LocalId row : *rows) size += block.degree(row);
  WeightedCsr kept;
  kept.offsets.reserve(rows->size() + 1);
  kept.entries.reserve(size);
  for (const LocalId row : *rows) {
    kept.append(block, block.offsets[row], block.offsets[row + 1]);
    kept.end_row();
  }
  return kept;
}

void renumber(const std::vector<LocalId>* vertices, Count all, const std::vector<Csr*>& blocks,
              Scales& scales) {
  if (vertices == nullptr) return;
  std::vector<LocalId> places(all);
  for (LocalId place = 0; place < std::ssize(*vertices); ++place)
    places[(*vertices)[place]] = place;
  for (Csr* block : blocks) {
#pragma omp parallel for schedule(static) if (block->size() > 1 << 16)
    for (LocalId& vertex : block->entries) vertex = places[vertex];
  }
  if (!scales.span().empty()) scales = Scales(picked(scales.span(), *vertices));
}

}  // namespace

RoutePlan compacted(const RoutePlan& plan, const std::vector<LocalId>* sources,
                    const std::vector<LocalId>* destinations) {
  const auto interior =
      std::make_shared<WeightedCsr>(with_only(destinations, *plan.owned_to_owned));
  const auto to_partials = std::make_shared<WeightedCsr>(*plan.owned_to_partial);
  RoutePlan compact = plan;
  compact.owned_to_owned = interior;
  compact.owned_to_partial = to_partials;
  compact.copy_to_owned =
      std::make_shared<WeightedCsr>(with_only(destinations, *plan.copy_to_owned));
  if (sources != nullptr) compact.sources = std::ssize(*sources);
  renumber(sources, plan.sources, {interior.get(), to_partials.get(), &compact.copies.lent},
           compact.source_scale);
  renumber(destinations, plan.owned(), {&compact.partials.lent}, compact.destination_scale);
  return compact;
}

}  // namespace halognn
