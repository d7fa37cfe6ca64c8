// The planner's pass that chooses which values are held packed, and which totals are made a slab of
// columns at a time. Between two such layers no dense matrix of the full width exists.
#pragma once

#include "program/program.h"

namespace halognn {

struct LayoutFacts {
  bool trains = false;
  // Whether a sum may be cut into slabs. A delayed or narrowed exchange forbids it, since its
  // results and its checkpoints depend on the shapes of its messages.
  bool slices = false;
  Value dense;  // A caller reads this value.
};

// Only for devices that pack.
void choose_layouts(Program& program, const LayoutFacts& facts);

// A run of a total's columns.
struct Columns {
  Count first;
  Count width;
};

std::vector<Columns> slabs_of(Count width);

}  // namespace halognn
