// The array `header` of a dataset, a shard or a checkpoint. It is UTF-8 JSON with the keys
// `format`, `version` and `dataset`, to which shards and checkpoints add their own. `dataset`
// describes the whole graph, in a shard too:
//
//   nodes, edges, features  The sizes.
//   train, valid, test      The examples in each split, without negatives.
//   fingerprint             A 64-bit hash of the content, as graph/dataset.cpp makes it.
//   task                    "classes", "regression" or "links".
//   class_names             The names of the classes, the labels or the targets.
//   multi_label             Whether an example may have several labels.
//   feature_names           What a table's columns were called. Arrays give no names.
//   feature_widths          How many features each of those names covers.
//   weighted                Whether the edges have weights.
//   negative_edge           Words that name the first edge of negative weight, or "".
//   edge_type_names         Empty if the edges have no types.
//   edge_labels             Whether the classes or the targets belong to edges.
//   pairs                   How many pairs of nodes are stored as examples or negatives.
//   two_way                 Whether a link has no direction.
//   link_type               The links' place in `edge_type_names`, or null if every edge is one.
//   candidates              How many nodes may be the targets of links, or 0 if all may.
//   train_negatives         How many negatives the user gave for training.
//   node_types              For each type, its `name`, `first_row`, numbers of `nodes` and
//                           `features`, `feature_names` and `feature_widths`. `sparse` says whether
//                           training keeps its features sparse. The list is empty without types.
//   node_type, target_type  Places in that list, or null: the type of the examples or of their
//                           sources, and that of their targets.
//   by_time                 Whether the training examples are the oldest.
//   later_edges             Whether some edges came after the training examples.
//   profile                 The counts that 'info' prints: `isolated` and `unlabelled` nodes; edges
//                           that are `loops`, `repeats` or `one_way`; and `classes`, which has each
//                           class's size under `train`, `valid` and `test`.
//
// These keys are there only where they apply:
//
//   edge_features           Their number, with `edge_feature_names` and `edge_feature_widths`.
//   constant_features       True if every node has the same features.
//   import_flags            Each flag's values, for 'import --for-model' to repeat.
//   given_types             Arrow's names for the types in which the `labels` came, and by type of
//                           node the `ids`. They serve only to give results back in those types,
//                           and are not in the fingerprint.
//
// Earlier versions of datasets and shards have less:
//
//   Before 5  No types of node or times. A bipartite graph's ids may then have the prefixes that
//             `import_flags` lists under "id sets".
//   Before 4  No `task` or pairs, since all are for the classes of nodes.
//   Before 3  No `feature_widths`.
//   1         Only the sizes, the splits' sizes, `class_names` and `fingerprint`.
#pragma once

#include <nlohmann/json.hpp>

#include "graph/dataset.h"
#include "graph/hdf5_file.h"

namespace halognn {

// Every released version must stay readable. tests/formats has a sample of each.
struct StoredFormat {
  const char* name;
  int version;
};

// Stores `header` with the format and the dataset's summary added.
void write_header(Hdf5Writer& file, StoredFormat format, const DatasetSummary& summary,
                  nlohmann::json header);
// Rejects other formats and later versions.
nlohmann::json read_header(const Hdf5Reader& file, StoredFormat format);
DatasetSummary summary_in(const nlohmann::json& header);

}  // namespace halognn
