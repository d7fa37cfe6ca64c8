#pragma once

#include "datasets/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"
#include "datasets/tables/column_roles.h"

namespace halognn {

// Sets the dataset's nodes, in the table's order, and returns their ids. Its columns join
// `all_columns`.
IdIndex read_node_table(const ImportOptions& options, Dataset& dataset, ColumnNames& all_columns,
                        const Notify& notify);

}  // namespace halognn
