#include "cli/dry_run_report.h"

#include <nlohmann/json.hpp>

#include "base/byte_size.h"

namespace halognn {
namespace {

// The most memory of any rank, and the sum of the rest.
RankEstimate whole_job(const std::vector<RankEstimate>& ranks) {
  RankEstimate job;
  for (const RankEstimate& rank : ranks) {
    job = {job.nodes + rank.nodes,
           job.edges + rank.edges,
           std::max(job.expected_bytes, rank.expected_bytes),
           std::max(job.worst_case_bytes, rank.worst_case_bytes),
           std::max(job.gpu_bytes, rank.gpu_bytes),
           job.halo_bytes_per_epoch + rank.halo_bytes_per_epoch};
  }
  return job;
}

nlohmann::ordered_json estimate_json(const RankEstimate& estimate) {
  return {{"nodes", estimate.nodes},
          {"edges", estimate.edges},
          {"expected_bytes", estimate.expected_bytes},
          {"worst_case_bytes", estimate.worst_case_bytes},
          {"gpu_bytes", estimate.gpu_bytes},
          {"halo_bytes_per_epoch", estimate.halo_bytes_per_epoch}};
}

}  // namespace

std::string to_text(const std::vector<RankEstimate>& ranks, bool with_plan) {
  const RankEstimate job = whole_job(ranks);
  const auto gpu_cell = [&](const std::string& cell) {
    return job.gpu_bytes > 0 ? fmt::format(" {:>12}", cell) : "";
  };
  constexpr const char* row = "{:>5} {:>11} {:>13} {:>12} {:>12}{} {:>14}\n";
  std::string text = with_plan ? ranks[0].plan + '\n' : "";
  text += fmt::format(row, "rank", "nodes", "edges", "memory", "worst case", gpu_cell("GPU memory"),
                      "sent an epoch");
  Count index = 0;
  for (const RankEstimate& rank : ranks) {
    text += fmt::format(row, index++, rank.nodes, rank.edges, format_bytes(rank.expected_bytes),
                        format_bytes(rank.worst_case_bytes), gpu_cell(format_bytes(rank.gpu_bytes)),
                        format_bytes(rank.halo_bytes_per_epoch));
  }
  return text + fmt::format(
                    "the largest rank needs about {}, or {} at worst; all ranks send {} an epoch\n",
                    format_bytes(job.expected_bytes), format_bytes(job.worst_case_bytes),
                    format_bytes(job.halo_bytes_per_epoch));
}

std::string to_json_text(const std::vector<RankEstimate>& ranks, bool with_plan) {
  nlohmann::ordered_json json = estimate_json(whole_job(ranks));
  for (const RankEstimate& rank : ranks) json["per_rank"].push_back(estimate_json(rank));
  if (with_plan) json["plan"] = ranks[0].plan;
  return json.dump(2) + '\n';
}

}  // namespace halognn
