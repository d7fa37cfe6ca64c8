// Everything that a user can tell 'import'. cli/import_flags.cpp explains each flag.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "datasets/input/input_file.h"
#include "graph/task_facts.h"

namespace halognn {

enum class DecimalMark { automatic, point, comma };
enum class DateOrder { automatic, dmy, mdy };

inline constexpr std::array decimal_mark_names{"auto", "point", "comma"};
inline constexpr std::array date_order_names{"auto", "dmy", "mdy"};

constexpr const char* name_of(DecimalMark mark) {
  return decimal_mark_names[static_cast<int>(mark)];
}
constexpr const char* name_of(DateOrder order) { return date_order_names[static_cast<int>(order)]; }

// A dataset keeps its import's flags for a later import, and these three keys among them.
// How its tables write numbers and dates.
inline constexpr const char* habits_key = "habits";
// The names of a bipartite graph's two sides, which are its types of node.
inline constexpr const char* sides_key = "sides";
// The same for a model that has no types, where they start the ids instead.
inline constexpr const char* id_sets_key = "id sets";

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
  std::string edge_label_column;
  std::string time_column;
  std::vector<std::string> key_columns;
  // The type of a table's nodes, or those at its edges' ends, after which columns may be named.
  std::array<std::string, 2> node_types;
  std::vector<std::string> label_columns;
  std::vector<std::string> feature_columns;
  std::vector<std::string> edge_feature_columns;
  std::vector<std::string> ignored_columns;
  std::vector<std::string> categorical_columns;
  std::vector<std::string> date_columns;
  bool has_labels = true;  // Otherwise no column is taken for them.
  bool has_types = true;   // Likewise, for the types of edges.
  bool needs_ids = true;   // Otherwise nothing refers to the nodes, and their rows may be numbered.
  std::string label_separator;
  std::string category_separator;  // One byte, if any.
  DecimalMark decimal_mark = DecimalMark::automatic;
  DateOrder date_order = DateOrder::automatic;
  // How an earlier import's tables proved to write numbers and dates. They settle only doubts.
  std::vector<std::string> earlier_habits;
  // The features that it read as numbers or vectors, and that must be so again.
  std::vector<std::string> earlier_numbers;
};

struct LabelOptions {
  std::vector<std::string> unlabelled;  // Any mark in doubt that is not among these is a class.
  bool as_given = false;
  std::optional<TaskKind> task;  // Without it, the labels decide.
};

struct Declarations;

struct ImportOptions {
  std::filesystem::path source;                  // Empty for tables.
  std::shared_ptr<const Declarations> declared;  // If it is set, it has the tables.
  TableOptions tables;
  LabelOptions labels;
  std::vector<std::string> ignored_files;
  std::string encoding = "UTF-8";
  // The flags are those of an earlier import, whose labels, split and ignored inputs may be absent.
  bool repeats_earlier = false;
  std::vector<std::string> earlier_sides;  // What it called those of a bipartite graph.
  bool may_have_types = true;              // Otherwise its model knows one set of nodes.
  bool no_header = false;
  bool undirected = false;
  bool add_inverses = false;
  bool drop_dangling = false;
  bool drop_weights = false;
  std::string link_type;
  Count split_index = 0;
  std::vector<double> split;  // The training, validation and test shares of a split to draw.
  Count random_features = 0;
  std::uint64_t seed = 0;
  std::filesystem::path scratch_parent = ".";  // Where archives are unpacked.

  // The examples are then pairs, and the nodes' labels and splits have no use.
  [[nodiscard]] bool wants_pairs() const {
    return labels.task == TaskKind::links || !tables.edge_label_column.empty();
  }
  [[nodiscard]] InputFile file(const std::filesystem::path& path) const { return {path, encoding}; }
  [[nodiscard]] std::vector<InputFile> files(
      const std::vector<std::filesystem::path>& paths) const {
    std::vector<InputFile> all;
    all.reserve(paths.size());
    for (const std::filesystem::path& path : paths) all.push_back(file(path));
    return all;
  }
};

}  // namespace halognn
