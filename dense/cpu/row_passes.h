// Passes that take a whole row at a time, in either precision.
#pragma once

#include "base/slab_matrix.h"
#include "dense/passes.h"

namespace halognn {

using SlabNonlinearPass = NonlinearPass<SlabMatrix, std::span<GlobalId>>;

void run_nonlinear(const SlabNonlinearPass& pass);
// See op::ScaleRows.
void scale_rows(const SlabMatrix& input, std::span<const float> factors, const SlabMatrix& divisors,
                const SlabMatrix& output);
void multiply_entries(const SlabMatrix& left, const SlabMatrix& right, const SlabMatrix& output,
                      bool accumulate);

}  // namespace halognn
