// Everything that a user can tell 'import'. docs/importing.md explains each flag.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

// A column without a name here is found by its usual ones.
struct TableOptions {
  std::vector<std::filesystem::path> edges;
  std::vector<std::filesystem::path> nodes;
  std::filesystem::path features;
  std::string id_column;
  std::string source_column;
  std::string target_column;
  std::string weight_column;
  std::string type_column;
  std::string split_column;
  std::vector<std::string> label_columns;
  std::vector<std::string> feature_columns;
  std::vector<std::string> edge_feature_columns;
  std::vector<std::string> ignored_columns;
  std::string label_separator;
  std::optional<std::string> unlabelled;
  bool no_header = false;
};

struct ImportOptions {
  std::filesystem::path source;  // Empty for tables.
  TableOptions tables;
  bool undirected = false;
  bool add_inverses = false;
  bool drop_dangling = false;
  bool drop_weights = false;
  Count split_index = 0;
  std::vector<double> split;  // The training, validation and test shares of a split to draw.
  Count random_features = 0;
  std::uint64_t seed = 0;
  std::filesystem::path scratch_parent = ".";  // Where archives are unpacked.
};

}  // namespace halognn
