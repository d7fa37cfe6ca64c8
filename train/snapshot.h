// The part of a graph that inductive training sees.
// Scaling, fills and batch norm's statistics come from it alone, and the scores from the whole
// graph, so they show how the model does on nodes that it has never seen. A rank holds both graphs.
//
// On one rank, a test node's features and edges therefore change no digit of any training loss. On
// several they can change the partition, and with it the rounding. A further node or type of edge
// may change the parameters' places, and so draw other initial weights.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"

namespace halognn {

// Collective. Leaves out the validation and test nodes, whatever a split by time has put after
// training, every edge and pair that needs one of those, and the nodes that are then of no use. The
// header stays the whole graph's.
// Not even the order of the vertices depends on what is left out, so neither does rounding.
Shard training_snapshot(Communicator& ranks, const Shard& whole);
// About the most that it takes.
double snapshot_bytes(const Shard& whole);

}  // namespace halognn
