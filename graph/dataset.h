// A whole graph with its vertex data, and the summary that travels with every file made from it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/feature_stream.h"
#include "graph/node_data.h"
#include "graph/pairs.h"
#include "graph/profile.h"
#include "graph/spooled_graph.h"
#include "graph/task_facts.h"

namespace halognn {

inline constexpr Count max_classes = 1 << 16;
inline constexpr Count max_edge_types = 1 << 16;
inline constexpr Count max_features = 1 << 24;

// Starts the name of a type that holds another's edges reversed.
inline constexpr const char* inverse_prefix = "inverse of ";

using FlagValues = std::map<std::string, std::vector<std::string>>;

// What a table's columns call the features that they gave. Arrays give no names.
struct FeatureNames {
  std::vector<std::string> names;
  // How many features each covers, as a vector has several. Before version 3, files do not say.
  std::vector<Count> widths;

  void add(std::string name, Count width = 1) {
    names.push_back(std::move(name));
    widths.push_back(width);
  }
  bool operator==(const FeatureNames&) const = default;
};

// What grows with the nodes alone is in memory. Edges and features need not be.
struct Dataset {
  SpooledGraph graph;
  NodeData nodes;                        // Without features.
  FeatureStream features;                // An unknown one is NaN.
  std::vector<std::string> class_names;  // One for each class, label or target.
  FeatureNames feature_names;
  std::vector<std::string> edge_type_names;
  FeatureNames edge_feature_names;
  // Those that would read more files like its own. Only 'import' has any to give.
  std::optional<FlagValues> import_flags;
  TaskFacts task;
  SpooledPairs pairs;
};

struct DatasetSummary {
  Count nodes = 0;
  Count edges = 0;
  Count features = 0;
  Count train = 0;  // These three count examples, and no negatives.
  Count valid = 0;
  Count test = 0;
  std::vector<std::string> class_names;
  std::uint64_t fingerprint = 0;
  bool multi_label = false;
  bool weighted = false;
  std::string negative_edge;  // The first with a negative weight, in the user's terms.
  FeatureNames feature_names;
  std::vector<std::string> edge_type_names;
  Count edge_features = 0;
  FeatureNames edge_feature_names;
  std::optional<Profile> profile;  // Files of version 1 have none.
  bool constant_features = false;  // There are some, and every node has the same.
  std::optional<FlagValues> import_flags;
  TaskFacts task;
  Count pairs = 0;
  Count train_negatives = 0;  // Only those that the user gave are stored.

  [[nodiscard]] Count classes() const { return std::ssize(class_names); }
  [[nodiscard]] Count pair_features() const { return task.edge_labels ? edge_features : 0; }
  bool operator==(const DatasetSummary&) const = default;
};

DatasetSummary summarise(const Dataset& dataset);

// "0", "1", ...: the names of classes, or of edge types, that have no others.
std::vector<std::string> numbered_names(Count count);

}  // namespace halognn
