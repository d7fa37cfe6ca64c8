// Works out a table's separator and header from the start of its text.
#pragma once

#include <functional>

#include "datasets/tables/column_roles.h"

namespace halognn {

// Whether these cells name the columns that the caller needs.
using HeaderTest = std::function<bool(const ColumnNames&)>;

struct Layout {
  char separator = ',';
  Count line = 1;          // Of the header, or of the first row if there is none.
  std::size_t offset = 0;  // Of that line in the text.
  ColumnNames cells;       // Of that line. Empty if the text has no rows.
  bool recognised = false;
  std::string title;  // The first line that is skipped and not blank.
};

// A row near the top that passes the test is the header, and what precedes it is a title. Otherwise
// the separator is the one that gives the most regular rows, and only comments are skipped.
Layout find_layout(std::string_view head, bool is_whole, const HeaderTest& is_header);

}  // namespace halognn
