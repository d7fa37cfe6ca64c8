// A configuration file as texts with their lines, for whoever knows what its keys mean.
#pragma once

#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct TomlTable;

// A key and its value. A value of a kind that is not read, such as a date, has no texts or tables.
struct TomlEntry {
  std::string key;  // In lower case, with dashes for underscores.
  std::string written_key;
  Count first_line = 0;
  Count last_line = 0;
  bool is_list = false;
  std::vector<std::string> texts;
  std::vector<TomlTable> tables;

  [[nodiscard]] bool has_texts() const { return !texts.empty() || (is_list && tables.empty()); }
  // A list's items stand between commas.
  [[nodiscard]] std::string text() const;
};

struct TomlTable {
  Count line = 0;
  std::vector<TomlEntry> entries;
};

// Refuses a key that is set twice, in any spelling.
TomlTable read_toml_file(const std::string& path);

}  // namespace halognn
