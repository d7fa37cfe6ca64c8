#pragma once

#include "datasets/ids/id_index.h"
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

// Sets the edges, with their data and its names.
void read_edge_table(Table& table, const ImportOptions& options, const KnownNodes& nodes,
                     RawDataset& raw, const Notify& notify);

}  // namespace halognn
