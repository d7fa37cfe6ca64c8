// Writes a record for every vertex in dataset order, though the vertices are spread over ranks.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "comm/mpi/communicator.h"

namespace halognn {

using ByteSink = std::function<void(std::string_view)>;

// Collective. record(v) gives the bytes of this rank's vertex v, whose row is dataset_rows[v].
// Only the root has a `sink`, and it holds no more than `rows_per_round` records at once.
void write_in_dataset_order(Communicator& ranks, const ByteSink& sink,
                            std::span<const GlobalId> dataset_rows, Count total_rows,
                            Count rows_per_round,
                            const std::function<std::string(LocalId)>& record);

}  // namespace halognn
