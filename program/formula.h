// A layer that the user writes as text. docs/guides/layer.md describes the language.
#pragma once

#include "program/builder.h"
#include "program/formula_tokens.h"

namespace halognn {

inline constexpr Count max_hidden = 1 << 16;

struct FormulaLayer {
  Count width = 0;
  float dropout = 0;
  bool has_residual = false;  // It takes the name 'res'.
};

// Adds the formula's operations to the builder's current layer, and returns its last expression.
Value build_formula(Builder& builder, const FormulaText& formula, const FormulaLayer& layer);

}  // namespace halognn
