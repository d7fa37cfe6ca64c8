// Checks the flags that name columns against the tables. Either table may be null.
#pragma once

#include "datasets/import_options.h"
#include "datasets/tables/table.h"

namespace halognn {

// New data need not have what an earlier import read its labels, split and times from, or left out.
void forget_absent_columns(ImportOptions& options, const Table* nodes, const Table* edges);

// A misspelt name would leave a column in that was meant to go, or read it as another kind.
void require_named_columns(const TableOptions& flags, const Table* nodes, const Table* edges);

bool has_time_column(const TableOptions& flags, const Table& table);

}  // namespace halognn
