// The planner's first half, which changes a program into a cheaper one with the same results. It
// uses only facts that every rank shares.
#pragma once

#include "program/program.h"

namespace halognn {

// `sparse` says that the features stay sparse, which the program must allow.
Program rewritten(Program program, bool sparse, bool trains);

}  // namespace halognn
