#pragma once

#include "datasets/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"
#include "datasets/tables/column_roles.h"

namespace halognn {

// Sets the edges and their types' names. With a `node_file`, `ids` holds the only nodes. Without
// one, each new id joins them. The table's columns join `all_columns`.
void read_edge_table(const ImportOptions& options, const std::string& node_file, IdIndex& ids,
                     RawDataset& raw, ColumnNames& all_columns, const Notify& notify);

}  // namespace halognn
