#include "cli/run_report.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <cmath>
#include <map>

#include "base/byte_size.h"
#include "cli/console.h"
#include "cli/score_report.h"

namespace halognn {
namespace {

// A larger job's ranks are in summary.json alone.
constexpr Count most_ranks_listed = 16;

std::string cost_table(const std::vector<Costs>& per_rank) {
  constexpr const char* row = "{:>5} {:>12} {:>10} {:>10} {:>10} {:>11}\n";
  const auto line = [&](const std::string& name, const Costs& costs) {
    return fmt::format(row, name, format_seconds(costs.aggregation_seconds),
                       format_seconds(costs.dense_seconds), format_seconds(costs.packing_seconds),
                       format_seconds(costs.wait_seconds), format_bytes(costs.halo_bytes));
  };
  std::string text = fmt::format(row, "rank", "aggregation", "dense", "packing", "waiting", "sent");
  const Count ranks = std::ssize(per_rank);
  for (Count rank = 0; ranks > 1 && ranks <= most_ranks_listed && rank < ranks; ++rank) {
    text += line(std::to_string(rank), per_rank[rank]);
  }
  return text + line("all", total_of(per_rank));
}

std::string explained(const std::string& bottleneck) {
  static const std::map<std::string, std::string> explanations{
      {"aggregation", "aggregation; more ranks or a lower --hidden would help"},
      {"dense", "dense work; more cores or a lower --hidden would help"},
      {"packing", "packing messages; fewer ranks with more threads each would help"},
      {"network",
       "the network, or ranks that share cores; --exchange delayed and --wire send less"},
      {"imbalance", "imbalance; most ranks wait for the busiest"}};
  return explanations.at(bottleneck);
}

std::string slowest_rank_line(const SlowestRank& slowest, const RunSummary& summary) {
  std::string text = fmt::format("slowest: rank {} on {}, busy {:.2f} times as long as the others",
                                 slowest.rank, summary.setups.at(slowest.rank).host, slowest.time);
  if (slowest.cause() == SlowestRank::Cause::none) return text + '\n';
  text += fmt::format(slowest.cause() == SlowestRank::Cause::shard
                          ? fmt::runtime(", since its shard has {:.2f} times their work")
                          : fmt::runtime(" for {:.2f} times their work, so it runs more slowly"),
                      slowest.work);
  const std::vector<double>& capacities = summary.suggested_capacities;
  if (std::ranges::max(capacities) == 1) return text + "; parts with equal work would help\n";
  if (summary.ranks > most_ranks_listed)
    return text + "; summary.json suggests --capacities for partition\n";
  return text + fmt::format("; partition with --capacities {}\n", fmt::join(capacities, ","));
}

}  // namespace

std::string to_text(const RunSummary& summary) {
  if (!summary.final_loss) return score_tables(summary);
  std::string text;
  const bool trained = !summary.suggested_capacities.empty();  // A resumed run may have been over.
  if (trained)
    text = cost_table(summary.per_rank) +
           fmt::format("bottleneck: {}\n", explained(bottleneck_of(summary.per_rank)));
  // Only the root, which prints, knows the hosts.
  if (summary.slowest && !summary.setups.empty())
    text += slowest_rank_line(*summary.slowest, summary);
  text += fmt::format("{} an epoch, {} of setup, peak memory {} a rank\n",
                      format_seconds(summary.epoch_seconds), format_seconds(summary.setup_seconds),
                      format_bytes(summary.peak_rss_bytes));
  text += score_tables(summary);
  if (summary.stopped_early) text += "stopped early, as the validation score no longer improved\n";
  return text + saved_epoch_line(summary);
}

std::string saved_epoch_line(const RunSummary& summary) {
  std::string text = fmt::format("{} epoch {} of {}: ", summary.scores.valid ? "best" : "last",
                                 summary.best_epoch, summary.epochs);
  const Metric& metric = summary.metric;
  const std::array scores{summary.scores.valid, summary.scores.test};
  for (std::size_t at = 0; at < scores.size() && summary.sheet; ++at) {
    const ScoredSplit& split = summary.sheet->splits[at];
    if (!scores.at(at)) continue;
    text += fmt::format("{} {} {} (baseline {}), ", split.name, metric.name,
                        metric.text_of(scores.at(at)), metric.text_of(metric.of(split.baseline)));
  }
  return text + fmt::format("final loss {:.4g}\n", summary.final_loss.value_or(NAN));
}

std::string spread_line(const std::vector<Scores>& runs, const Metric& metric) {
  std::vector<std::string> parts;
  for (const auto& [name, split] : {std::pair("valid", &Scores::valid), {"test", &Scores::test}}) {
    const auto [mean, deviation] = spread_of(runs, split);
    if (!mean) continue;
    parts.push_back(fmt::format("{} {} {}{}", name, metric.name, metric.text_of(mean),
                                deviation ? " +/- " + metric.text_of(deviation) : ""));
  }
  return parts.empty() ? ""
                       : fmt::format("over {} seed(s): {}\n", runs.size(), fmt::join(parts, ", "));
}

}  // namespace halognn
