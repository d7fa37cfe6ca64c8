// Measures how to map each column to a normal distribution by rank. In a heavy tail, as of amounts
// of money, a few large values would otherwise make all the others look alike.
#pragma once

#include "comm/mpi/communicator.h"
#include "model/inputs/feature_scaling.h"

namespace halognn {

// A model keeps its knots as text, of which the safetensors library reads 100 MB.
inline constexpr Count max_quantile_columns = 4000;

// Collective. Sets the knots and the medians of the listed `columns`, from their known values in a
// sample of the rows. `keys` has a hash for each of this rank's rows, which must not depend on the
// ranks, and then the results do not.
void fit_quantiles(Communicator& ranks, const Features& features,
                   const std::vector<std::uint64_t>& keys, const std::vector<Count>& columns,
                   std::vector<Knots>& knots, std::vector<float>& medians);

}  // namespace halognn
