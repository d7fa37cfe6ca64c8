#include "comm/route_plan.h"

namespace halognn {

RoutePlan transposed(const RoutePlan& plan) {
  const auto flipped = [](const Csr& block, Count columns) {
    return std::make_shared<Csr>(transposed(block, columns));
  };
  Csr interior = group_by_row<LocalId>(plan.owned(), [&](auto emit) {
    for (LocalId row = 0; row < plan.owned(); ++row) {
      if (plan.destination_scale[row] == 0) continue;
      for (const LocalId column : (*plan.owned_to_owned)[row]) emit(column, row);
    }
  });
  return {.owned_to_owned = std::make_shared<Csr>(std::move(interior)),
          .owned_to_partial = flipped(*plan.copy_to_owned, plan.copies.held()),
          .copy_to_owned = flipped(*plan.owned_to_partial, plan.owned()),
          .copy_to_partial = flipped(*plan.copy_to_partial, plan.copies.held()),
          .copies = plan.partials,
          .partials = plan.copies,
          .source_scale = plan.destination_scale,
          .destination_scale = plan.source_scale,
          .two_rounds = plan.two_rounds};
}

}  // namespace halognn
