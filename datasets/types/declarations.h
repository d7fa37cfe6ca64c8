// The tables of a graph with several types of node, as a configuration file declares them.
#pragma once

#include "datasets/import_options.h"

namespace halognn {

// Each row has an edge to the node that its cell names, unless the cell is blank.
struct ForeignKey {
  std::string place;  // Where it stands in the file, for messages.
  std::string column;
  std::string target;
  std::string type;
};

struct DeclaredTable {
  std::string place;
  std::string type;
  std::string source;  // These four are for a table of edges: its ends' types, and their places.
  std::string target;
  std::string source_place;
  std::string target_place;
  std::vector<ForeignKey> keys;
  ImportOptions options;       // As if it were the only table. It has its files.
  bool may_lack_time = false;  // The time column was named for all tables that have it.
  std::string flag_prefix;     // Keeps its flags apart from other tables' in the dataset.
};

struct Declarations {
  std::string file;  // Empty for the two tables of a command line, which share their flags.
  std::vector<DeclaredTable> nodes;
  std::vector<DeclaredTable> edges;
};

}  // namespace halognn
