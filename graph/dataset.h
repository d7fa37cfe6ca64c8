// A whole graph with its vertex data, and the summary that travels with every file made from it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/csr.h"
#include "graph/node_data.h"

namespace halognn {

inline constexpr Count max_classes = 1 << 16;
inline constexpr Count max_features = 1 << 24;

struct Dataset {
  Graph graph;
  NodeData nodes;
  std::vector<std::string> class_names;  // One for each class.

  bool operator==(const Dataset&) const = default;
};

struct DatasetSummary {
  Count nodes = 0;
  Count edges = 0;
  Count features = 0;
  Count train = 0;
  Count valid = 0;
  Count test = 0;
  std::vector<std::string> class_names;
  std::uint64_t fingerprint = 0;

  [[nodiscard]] Count classes() const { return std::ssize(class_names); }
  bool operator==(const DatasetSummary&) const = default;
};

DatasetSummary summarise(const Dataset& dataset);

// "0", "1", ...: the names of classes that have no others.
std::vector<std::string> numbered_classes(Count count);

}  // namespace halognn
