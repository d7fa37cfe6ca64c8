// Reads a table of nodes: their ids, labels, splits, times, keys and features.
#pragma once

#include "datasets/columns/cell_store.h"
#include "datasets/ids/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"
#include "datasets/tables/table.h"

namespace halognn {

TableRequest node_table_request(const ImportOptions& options);

struct ListedNodes {
  IdIndex ids;
  // Unlabelled nodes that are named as a total is, with their places.
  std::vector<std::pair<GlobalId, std::string>> possible_totals;
  Times times;
  CellStore keys;  // Those of the options' key columns.
  // Refuses a feature that repeats the labels of the table's rows, which another table may give.
  std::function<void(const NodeData& labels)> refuse_twins;
};

// Sets the dataset's nodes, in the table's order.
ListedNodes read_node_table(Table& table, const ImportOptions& options, const FooterTest& is_data,
                            Dataset& dataset, const Notify& notify);

}  // namespace halognn
