// Times single kernels on random values.
#pragma once

#include "bench/measurement.h"
#include "graph/csr.h"

namespace halognn {

// One sum over `ordered`, by each kernel and with each optimisation. `as_given` is the same graph
// in the dataset's order.
std::vector<Measurement> time_aggregations(const Csr& ordered, const Csr& as_given, Count width,
                                           int repeats);

// The same by plain loops over `as_given`, and by each number of source blocks up to 64.
std::vector<Measurement> time_ablations(const Csr& ordered, const Csr& as_given, Count width,
                                        int repeats);

// A square product, forward and backward, by each kernel and at several densities of its input.
std::vector<Measurement> time_products(Count rows, Count width, int repeats);

}  // namespace halognn
