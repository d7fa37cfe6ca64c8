// What a partition costs: the load of each part, and the rows that an aggregation sends.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "graph/shard.h"

namespace halognn {

struct PartReport {
  Count owned = 0;
  Count copies = 0;
  Count partials = 0;
  Count edges = 0;
  Count train = 0;
  Count rows_sent = 0;  // In one forward aggregation.
  double capacity = 1;
  Count held = 0;  // Vertices of other owners. One that is both a copy and a partial counts once.
};

PartReport report_on(const Shard& shard);

struct PartitionReport {
  std::string method;
  std::vector<PartReport> parts;
  double replication_factor = 1;
  Count peak_rss_bytes = 0;  // The largest rank's.

  [[nodiscard]] Count rows_per_exchange() const;
  // The fullest part's load over its share.
  [[nodiscard]] double imbalance(Count PartReport::*load) const;
};

nlohmann::ordered_json to_json(const PartitionReport& report);

}  // namespace halognn
