#include "program/derived_rules.h"

#include <fmt/format.h>

namespace halognn {
namespace {

// Puts each share on the diagonal of its run in a mixing matrix. Backward, it adds up the gradients
// of those copies.
void copy_shares(StepContext& on, const DerivedWeights& how, const FloatRange& shares,
                 const FloatRange& matrices, Way way) {
  const Count matrix_size = matrices.size / how.parts;
  for (Count basis = 0; basis < how.bases; ++basis) {
    const FloatRange own = shares.part(basis, shares.size - basis);
    for (Count column = 0; column < how.run; ++column) {
      const Count place = (column * how.bases + basis) * how.run + column;
      const FloatRange copies = matrices.part(place, matrices.size - place);
      const float kept = column == 0 ? 0 : 1;
      on.submit(way == Way::forward
                    ? op::Blend{own, copies, 1, 1, 0, how.parts, how.bases, matrix_size}
                    : op::Blend{copies, own, 1, 1, kept, how.parts, matrix_size, how.bases});
    }
  }
}

void submit_derived_gradient(StepContext& on, const Weights& self, const DerivedWeights& how) {
  const FloatRange given = on.gradient(self);
  const FloatRange found = on.gradient(how.source);
  if (how.kind == DerivedWeights::Kind::composed) {
    const Count size = found.size / how.bases;
    on.submit(op::MultiplyWeights{how.parts, size, how.bases, given, on.values(how.source),
                                  on.gradient(how.shares), false, true});
    return on.submit(
        op::MultiplyWeights{how.bases, how.parts, size, on.values(how.shares), given, found, true});
  }
  if (how.kind == DerivedWeights::Kind::mixing)
    return copy_shares(on, how, found, given, Way::backward);
  on.submit(op::Blend{given, found, found.size, 1, 1});
}

}  // namespace

void write_derived_weights(PlanWriter& out, Count index) {
  const DerivedWeights how = out.program.derived[index];
  const Weights self{index, 0, true};
  constexpr std::array verbs{"copy", "mix the bases of", "spread the shares of"};
  out.add(fmt::format("{} {}", verbs.at(static_cast<std::size_t>(how.kind)), out.name(self)), {},
          {}, [=](StepContext& on) {
            const FloatRange source = on.values(how.source);
            if (how.kind == DerivedWeights::Kind::composed) {
              return on.submit(op::MultiplyWeights{how.parts, how.bases, source.size / how.bases,
                                                   on.values(how.shares), source, on.values(self)});
            }
            if (how.kind == DerivedWeights::Kind::mixing)
              return copy_shares(on, how, source, on.values(self), Way::forward);
            on.submit(op::Blend{source, on.values(self), source.size});
          });
}

void write_derived_gradients(PlanWriter& out) {
  const std::vector<DerivedWeights>& derived = out.program.derived;
  const auto [first, end] =
      std::ranges::equal_range(derived, out.layer, {}, &DerivedWeights::layer);
  for (auto each = first; each != end; ++each) {
    const Weights self{each - derived.begin(), 0, true};
    out.add("collect the gradient of " + out.name(self), {}, {},
            [self, how = *each](StepContext& on) { submit_derived_gradient(on, self, how); });
  }
}

}  // namespace halognn
