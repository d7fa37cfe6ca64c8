// Draws a formula as a list of operations, which the serial model evaluates without any parser.
#pragma once

#include <string>
#include <vector>

#include "base/random.h"

namespace halognn {

struct DrawnOperation {
  // A function of the language, or "h", "number", "+", "-", "*" or "negate".
  std::string function;
  std::vector<Count> inputs;
  Count width = 0;    // 0 for a number.
  double number = 0;  // For "h", which stage it is.
  std::string name;
  bool has_bias = true;
};

struct DrawnFormula {
  std::vector<DrawnOperation> operations;  // The last is the result.
  std::string text;
};

// `stages` are the widths of h0, h1 and so on. With `multiplies_features`, h0 is read only in ways
// that keep it sparse.
DrawnFormula draw_formula(Random& random, const std::vector<Count>& stages, Count width,
                          bool multiplies_features);

}  // namespace halognn
