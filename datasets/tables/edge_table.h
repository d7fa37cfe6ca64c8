// Reads a table of edges: their ends, weights, types, features, times, labels and splits.
#pragma once

#include "datasets/ids/edge_ends.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"
#include "datasets/tables/table.h"

namespace halognn {

TableRequest edge_table_request(const ImportOptions& options);

// The nodes that an edge may name.
struct KnownNodes {
  IdIndex& ids;
  // What lists them all. If it is empty, each new id joins them, and they become the dataset's.
  std::string file;
  // Hears of each end that is not among them.
  std::function<void(std::string_view id)> on_unknown;
};

// What its title or the names of its columns say of a bipartite graph's sides.
std::optional<IdSets> sides_shown_by(const Table& table, const ImportOptions& options);

// Sets the edges, with their data and its names. They run between rows of the two sets, which may
// be one. Returns the place of the first row, if that could instead be a line of sizes.
std::optional<std::string> read_edge_table(Table& table, const ImportOptions& options,
                                           const KnownNodes& sources, const KnownNodes& targets,
                                           RawDataset& raw, const Notify& notify);

}  // namespace halognn
