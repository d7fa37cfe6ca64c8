// How a trained model meets data: by the names of features, classes and edge types, and by ids.
#pragma once

#include "base/notify.h"
#include "comm/mpi/communicator.h"
#include "graph/shard.h"
#include "model/files/model_file.h"

namespace halognn {

// As Model::example_types.
std::vector<std::string> example_types_of(const DatasetSummary& dataset);

// Refuses data on which the model would mean nothing. With `other_edges`, the graph may differ from
// the model's in direction and in having weights.
void require_fitting_data(const Model& model, const DatasetSummary& dataset,
                          const std::filesystem::path& source, bool other_edges,
                          const Notify& notify);

// Refuses labels of another kind than the model predicts.
void require_same_task(const Model& model, const DatasetSummary& dataset,
                       const std::filesystem::path& source);

// Collective. Gives the other ranks the root's model, without its weights and keys.
void share_description(Communicator& ranks, Model& model);

// Collective. Makes the shard the model's input, and gives the model a learned row for each node.
void meet_data(Communicator& ranks, Model& model, Shard& shard, const Notify& notify);
// This is the part of meet_data() that needs no other rank. It orders, fills and scales features,
// and puts the types of nodes and edges in the model's order.
void prepare_inputs(const Model& model, Shard& shard);

// Numbers the shard's labels as the model does. Classes that it lacks follow its own in the
// shard's list.
void match_classes(const Model& model, Shard& shard);

// Collective. Prepares the labels for a model that reads them in order to predict. If the data has
// no split, every label becomes a training label.
void offer_labels(Communicator& ranks, const Model& model, Shard& shard,
                  const std::filesystem::path& source, const Notify& notify);

}  // namespace halognn
