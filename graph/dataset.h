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

// In a file, and on the way to one, this is added to the type of an edge that came after the
// training examples. Edges without types then have the type 0.
inline constexpr std::int32_t later_edge = max_edge_types;

// Starts the name of a type that holds another's edges reversed.
inline constexpr const char* inverse_prefix = "inverse of ";

using FlagValues = std::map<std::string, std::vector<std::string>>;

// Arrow's names for the types in which ids and labels came, unless that was as text. They let
// results go back in those types, and have no effect on a model.
struct GivenTypes {
  std::map<std::string, std::string> ids;  // By the type of node. That of "" serves the others.
  std::string labels;

  bool operator==(const GivenTypes&) const = default;
};

// What grows with the nodes alone is in memory. Edges and features need not be.
struct Dataset {
  SpooledGraph graph;
  NodeData nodes;  // Without features.
  // An unknown one is NaN. Types of node have their columns side by side, in a sparse matrix.
  FeatureStream features;
  std::vector<std::string> class_names;  // One for each class, label or target.
  FeatureNames feature_names;
  std::vector<std::string> edge_type_names;
  FeatureNames edge_feature_names;
  // Those that would read more files like its own. Only 'import' has any to give.
  std::optional<FlagValues> import_flags;
  TaskFacts task;
  SpooledPairs pairs;
  GivenTypes given_types;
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
  NodeTypes node_types;
  bool has_later_edges = false;
  GivenTypes given_types;

  [[nodiscard]] bool stores_edge_types() const {
    return has_later_edges || !edge_type_names.empty();
  }
  // How many numbers each edge has.
  [[nodiscard]] Count edge_width() const {
    return (weighted ? 1 : 0) + (stores_edge_types() ? 1 : 0) + edge_features;
  }
  [[nodiscard]] Count classes() const { return std::ssize(class_names); }
  [[nodiscard]] Count pair_features() const { return task.edge_labels ? edge_features : 0; }
  bool operator==(const DatasetSummary&) const = default;
};

DatasetSummary summarise(const Dataset& dataset);

// Whether these could be stored types of the dataset's edges.
bool are_edge_types(std::span<const std::int32_t> types, const DatasetSummary& dataset);

// "0", "1", ...: the names of classes, or of edge types, that have no others.
std::vector<std::string> numbered_names(Count count);

}  // namespace halognn
