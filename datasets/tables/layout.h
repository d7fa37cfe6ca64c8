// Works out a table's separator and header from the start of its text.
#pragma once

#include <functional>

#include "datasets/tables/column_roles.h"

namespace halognn {

// Whether these cells name the columns that the caller needs.
using HeaderTest = std::function<bool(const ColumnNames&)>;

struct LayoutHints {
  HeaderTest is_header;
  // A row like the header above it is then data, and no title.
  bool may_lack_header = false;
  // Those of the table's header, if it is in another file.
  char separator = 0;
  Count columns = 0;
};

// What the rows below say of a first row that no test has recognised.
enum class FirstRow { like_the_rest, perhaps_names, names };

struct Layout {
  char separator = ',';
  Count line = 1;          // Of the header, or of the first row if there is none.
  std::size_t offset = 0;  // Of that line in the text.
  ColumnNames cells;       // Of that line. Empty if the text has no rows.
  bool recognised = false;
  FirstRow first_row = FirstRow::like_the_rest;
  bool has_more_rows = true;
  std::string title;  // The first line that is skipped and not blank.
};

// With either decimal mark.
bool is_number_cell(const std::string& cell);

// A row near the top that passes the test is the header, and what precedes it is a title. Otherwise
// the separator is the one that gives the most regular rows, and only comments are skipped.
Layout find_layout(std::string_view head, bool is_whole, const LayoutHints& hints);

}  // namespace halognn
