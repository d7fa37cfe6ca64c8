// The planner's first half, which changes a program into a cheaper one with the same results. It
// uses only facts that every rank shares. It moves a product before a sum where that makes the sum
// narrower, merges totals, and folds ReLU and dropout into the node before them.
#pragma once

#include "program/program.h"

namespace halognn {

// `sparse` says that the features stay sparse, which the program must allow. Unless it `trains`,
// it is planned for one pass, in which a constant sum saves nothing, and so may move too.
Program rewritten(Program program, bool sparse, bool trains);

}  // namespace halognn
