#include "comm/halo/compact_plan.h"

namespace halognn {
namespace {

std::vector<bool> used_vertices(const RoutePlan& plan) {
  std::vector<bool> used(plan.owned());
  for (Count row = 0; row < plan.owned(); ++row)
    used[row] = plan.owned_to_owned->degree(row) + plan.copy_to_owned->degree(row) > 0;
  for (const auto* read : {&plan.owned_to_owned->entries, &plan.owned_to_partial->entries,
                           &plan.copies.lent.entries, &plan.partials.lent.entries}) {
    for (const LocalId vertex : *read) used[vertex] = true;
  }
  return used;
}

// Dropped rows have no edges, so only the offsets change.
WeightedCsr with_only(const std::vector<LocalId>& rows, const WeightedCsr& block) {
  std::vector<Count> offsets = picked(std::span(block.offsets), rows);
  offsets.push_back(block.size());
  return {{std::move(offsets), block.entries}, block.weights};
}

}  // namespace

std::vector<LocalId> vertices_to_keep(const RoutePlan& plan) {
  const std::vector<bool> used = used_vertices(plan);
  const Count needed = std::count(used.begin(), used.end(), true);
  Count size = plan.owned();
  while (size > 1 && divide_up(size, 2) >= needed) size = divide_up(size, 2);
  std::vector<LocalId> kept;
  if (size == plan.owned()) return kept;
  kept.reserve(size);
  Count fillers = size - needed;
  for (LocalId vertex = 0; vertex < plan.owned(); ++vertex) {
    if (used[vertex] || fillers-- > 0) kept.push_back(vertex);
  }
  return kept;
}

RoutePlan compacted(const RoutePlan& plan, const std::vector<LocalId>& vertices) {
  std::vector<LocalId> places(plan.owned());
  for (LocalId place = 0; place < std::ssize(vertices); ++place) places[vertices[place]] = place;
  const auto renumber = [&](Csr& block) {
    for (LocalId& vertex : block.entries) vertex = places[vertex];
  };
  const auto renumbered = [&](WeightedCsr block) {
    renumber(block);
    return std::make_shared<WeightedCsr>(std::move(block));
  };
  RoutePlan compact = plan;
  compact.owned_to_owned = renumbered(with_only(vertices, *plan.owned_to_owned));
  compact.owned_to_partial = renumbered(*plan.owned_to_partial);
  compact.copy_to_owned = std::make_shared<WeightedCsr>(with_only(vertices, *plan.copy_to_owned));
  renumber(compact.copies.lent);
  renumber(compact.partials.lent);
  for (Scales* scales : {&compact.source_scale, &compact.destination_scale}) {
    if (!scales->span().empty()) *scales = Scales(picked(scales->span(), vertices));
  }
  return compact;
}

}  // namespace halognn
