#include "partition/report.h"

#include <nlohmann/json.hpp>

namespace halognn {

PartReport report_on(const Shard& shard) {
  const ShardTopology& topology = shard.topology;
  return {.owned = topology.owned(),
          .copies = topology.copies.held(),
          .partials = topology.partials.held(),
          .edges = topology.edges.size(),
          .train = shard.examples().count_in(Split::train),
          .rows_sent = topology.copies.lent.size() + topology.partials.held()};
}

Count PartitionReport::rows_per_exchange() const {
  Count rows = 0;
  for (const PartReport& part : parts) rows += part.rows_sent;
  return rows;
}

double PartitionReport::imbalance(Count PartReport::*load) const {
  Count total = 0;
  double capacity = 0;
  double fullest = 0;
  for (const PartReport& part : parts) {
    total += part.*load;
    capacity += part.capacity;
    fullest = std::max(fullest, static_cast<double>(part.*load) / part.capacity);
  }
  return total == 0 ? 1 : fullest * capacity / static_cast<double>(total);
}

nlohmann::ordered_json to_json(const PartitionReport& report) {
  nlohmann::ordered_json json{{"parts", report.parts.size()},
                              {"method", report.method},
                              {"replication_factor", report.replication_factor},
                              {"rows_per_exchange", report.rows_per_exchange()},
                              {"edge_imbalance", report.imbalance(&PartReport::edges)},
                              {"vertex_imbalance", report.imbalance(&PartReport::owned)},
                              {"peak_rss_bytes", report.peak_rss_bytes}};
  for (const PartReport& part : report.parts) {
    json["per_part"].push_back({{"owned", part.owned},
                                {"copies", part.copies},
                                {"partials", part.partials},
                                {"held", part.held},
                                {"edges", part.edges},
                                {"train", part.train},
                                {"rows_sent", part.rows_sent},
                                {"capacity", part.capacity}});
  }
  return json;
}

}  // namespace halognn
