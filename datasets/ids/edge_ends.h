// Nodes that only a list of edges names, and what such a list may hide.
#pragma once

#include <array>
#include <optional>

#include "datasets/ids/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// They are in the order of their first edges, or ascend if all are numbers. The edges follow them.
NodeData nodes_named_by(EdgeList& edges, const IdIndex& ids);

// A first edge that states how many nodes and edges follow is none. `place` is that of its line.
void drop_line_of_sizes(RawDataset& raw, const std::string& place, const Notify& notify);

// What to call the sources and the targets, where each have ids of their own.
using IdSets = std::array<std::string, 2>;

// By the names of an edge table's columns, such as user_id and movie_id.
std::optional<IdSets> id_sets_of_columns(std::string_view source, std::string_view target);
// By a comment, as KONECT's "% bip".
std::optional<IdSets> id_sets_of_comment(std::string_view comment);

// A node that is both a source and a target.
std::optional<GlobalId> node_at_both_ends(const RawDataset& raw);
// If there is one, each id gets the name of its set, as in user:7 and movie:7.
void keep_sets_apart(RawDataset& raw, const IdSets& sets, const ImportOptions& options,
                     const Notify& notify);

}  // namespace halognn
