// Rows in a table's body that are not data.
#pragma once

#include "datasets/input/csv_reader.h"
#include "datasets/tables/column_roles.h"

namespace halognn {

// A comment, or the dashes that a database prints below a header. A quoted cell starts neither.
bool is_decoration(const Rows& rows, Count row, char separator, Count columns);

// Files that were joined end to end repeat their header, byte order mark and all. One in another
// order is an error.
bool repeats_header(const Rows& rows, Count row, const ColumnNames& header,
                    const std::string& file);

bool names_a_total(std::string_view cell);

// If the row could end a table without being data, as a total or a remark does: its first text.
std::optional<std::string_view> footer_text(const Rows& rows, Count row, Count columns);

}  // namespace halognn
