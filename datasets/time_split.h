// Splits that put the oldest examples in training, and mark whatever came after them.
// What has no time counts as having always been there.
#pragma once

#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// Examples of one time stay in one split, so each cut is the change of time nearest to its share.

// Nodes of any type that came after training get Split::later, and such edges `later_edge`.
void split_nodes_by_time(RawDataset& raw, const ImportOptions& options, const Notify& notify);

// In these two, an edge without a time of its own has the later time of its ends.

// The examples are the first edges. Every edge that came after training gets `later_edge`.
void split_edges_by_time(RawDataset& raw, NodeData& examples, const ImportOptions& options,
                         const Notify& notify);
// A link has the time and the direction of its first edge. This sets the splits of all edges that
// have times, and split_links then takes the later ones out of the dataset.
void split_links_by_time(RawDataset& raw, const ImportOptions& options, const Notify& notify);

}  // namespace halognn
