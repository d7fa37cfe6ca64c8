// Datasets and partitions, as people and as programs read them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "graph/dataset.h"
#include "partition/report.h"

namespace halognn {

nlohmann::ordered_json to_json(const DatasetSummary& dataset);
std::string to_text(const DatasetSummary& dataset);
std::string to_text(const PartitionReport& report);

}  // namespace halognn
