// Recognises a node in another dataset, by a hash of its id.
#pragma once

#include "comm/mpi/communicator.h"
#include "graph/shard.h"
#include "model/files/model_file.h"

namespace halognn {

// The same model, with the sizes and the places that its nodes have in this dataset.
Architecture on_rows_of(const DatasetSummary& dataset, Architecture architecture);

// The rest are collective, and only the root's model has keys and weights.

// Records which nodes the learned rows belong to. If the model has `learnt` from a drawn split, it
// also records that split's training nodes. Of pairs it records a sample.
void record_nodes(Communicator& ranks, const Shard& shard, bool learnt, Model& model);

// Gives the model a row for each of the dataset's nodes, with zeros for a new one. Returns how many
// are new.
Count match_learned_rows(Communicator& ranks, const Shard& shard, Model& model);

// A split that is drawn again may hold out nodes that the model learnt from. They
// become training nodes. Returns how many. With pairs, such a split is refused.
Count reclaim_trained_nodes(Communicator& ranks, const Model& model, Shard& shard);

// Adds to the test split each labelled node that the model did not learn from. Returns how many
// others there are, or nothing if the model does not remember its training nodes.
std::optional<Count> hold_out_unseen_nodes(Communicator& ranks, const Model& model, Shard& shard);

}  // namespace halognn
