// Nodes that only a list of edges names, and what such a list may hide.
#pragma once

#include <array>
#include <optional>

#include "datasets/ids/id_index.h"
#include "datasets/ids/side_names.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// They are in the order of their first edges, or ascend if all are numbers. The edges follow them.
NodeData nodes_named_by(EdgeList& edges, const IdIndex& ids);

// A first edge that states how many nodes and edges follow is none. `place` is that of its line.
void drop_line_of_sizes(RawDataset& raw, const std::string& place, const Notify& notify);

// A node that is both a source and a target.
std::optional<GlobalId> node_at_both_ends(const RawDataset& raw);
// Makes the sources and the targets two types of node. For a model that knows only one set, ids
// that they share become user:7 and movie:7 instead.
void keep_sets_apart(RawDataset& raw, const IdSets& sets, const ImportOptions& options,
                     const Notify& notify);
// The same for a matrix, whose rows and columns are numbered from `first_id`. The edges run from
// a row to a column.
void set_matrix_sides(RawDataset& raw, std::array<Count, 2> shape, Count first_id,
                      const Notify& notify);

}  // namespace halognn
