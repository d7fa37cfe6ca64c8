#include "cli/reports.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace halognn {

nlohmann::ordered_json to_json(const DatasetSummary& dataset) {
  return {{"nodes", dataset.nodes},       {"edges", dataset.edges}, {"features", dataset.features},
          {"classes", dataset.classes()}, {"train", dataset.train}, {"valid", dataset.valid},
          {"test", dataset.test}};
}

std::string to_text(const DatasetSummary& dataset) {
  const nlohmann::ordered_json counts = to_json(dataset);
  std::string text;
  for (const auto& count : counts.items()) {
    text += fmt::format("{:<9}{:>12}\n", count.key(), count.value().get<Count>());
  }
  return text;
}

std::string to_text(const PartitionReport& report) {
  constexpr const char* row = "{:>5} {:>11} {:>11} {:>11} {:>13} {:>11} {:>11}\n";
  std::string text =
      fmt::format(row, "part", "owned", "copies", "partials", "edges", "training", "rows sent");
  Count index = 0;
  for (const PartReport& part : report.parts) {
    text += fmt::format(row, index++, part.owned, part.copies, part.partials, part.edges,
                        part.train, part.rows_sent);
  }
  return text + fmt::format(
                    "{}: {} rows an exchange, replication factor {:.3f}, vertex imbalance {:.3f}, "
                    "edge imbalance {:.3f}\n",
                    report.method, report.rows_per_exchange(), report.replication_factor,
                    report.imbalance(&PartReport::owned), report.imbalance(&PartReport::edges));
}

}  // namespace halognn
