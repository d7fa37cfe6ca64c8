// Datasets and partitions, as people and as programs read them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "graph/dataset.h"
#include "partition/report.h"

namespace halognn {

// Each type's number of nodes, by its name.
nlohmann::ordered_json node_counts(const NodeTypes& types);
std::string to_text(const NodeTypes& types);

nlohmann::ordered_json to_json(const DatasetSummary& dataset);
std::string to_text(const DatasetSummary& dataset);
// What a user may want to do about it.
std::vector<std::string> advice_on(const DatasetSummary& dataset);

inline constexpr Count most_classes_listed = 20;
// A class's name, in quotes and escaped if it could upset a terminal.
std::string shown_name(std::string name);

std::string to_text(const PartitionReport& report);

}  // namespace halognn
