// A model's weights as one rank holds them: a matrix has a row for each output, whatever its form
// in the file, and one with an entry for each node has only those of the rank's vertices.
#pragma once

#include <span>

#include "model/architecture.h"

namespace halognn {

// `dataset_rows` are those of the rank's vertices. Only learned rows need them.

// They are in the order of parameters_of(), and have this rank's shapes and offsets.
std::vector<Parameter> local_parameters(const Architecture& architecture,
                                        std::span<const GlobalId> dataset_rows);

// Each weight depends on the seed and the architecture alone.
std::vector<float> initial_weights(const Architecture& architecture, std::uint64_t seed,
                                   std::span<const GlobalId> dataset_rows = {});
std::vector<float> local_weights(const Architecture& architecture, std::span<const float> whole,
                                 std::span<const GlobalId> dataset_rows);
void place_local_weights(const Architecture& architecture, std::span<const float> local,
                         std::span<const GlobalId> dataset_rows, std::span<float> whole);
// The same weights, for a rank that has more vertices. The further ones' learned rows are zeros.
std::vector<float> widened_weights(const Architecture& architecture, std::span<const float> local,
                                   std::span<const GlobalId> dataset_rows,
                                   std::span<const GlobalId> more_rows);

}  // namespace halognn
