#include "train/records.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/optional_json.h"

namespace halognn {
namespace {

nlohmann::ordered_json to_json(const Costs& costs) {
  return {{"seconds", costs.seconds},
          {"aggregation_seconds", costs.aggregation_seconds},
          {"dense_seconds", costs.dense_seconds},
          {"packing_seconds", costs.packing_seconds},
          {"wait_seconds", costs.wait_seconds},
          {"halo_bytes", costs.halo_bytes}};
}

nlohmann::ordered_json to_json(const SlowestRank& slowest) {
  return {{"rank", slowest.rank},
          {"cause", slowest_cause_names.at(static_cast<std::size_t>(slowest.cause()))},
          {"time_ratio", slowest.time},
          {"work_ratio", slowest.work}};
}

}  // namespace

Spread spread_of(const std::vector<Scores>& runs, std::optional<double> Scores::*split) {
  std::vector<double> values;
  for (const Scores& scores : runs) {
    if (const std::optional<double> value = scores.*split) values.push_back(*value);
  }
  return spread_of(values);
}

bool is_ranked(const Model& model) {
  return metric_of(model).needs_ranking || model.multi_label || model.architecture.outputs() == 2;
}

std::string to_json_line(const EpochRecord& record) {
  nlohmann::ordered_json line{{"epoch", record.epoch},
                              {"loss", record.loss},
                              {"seconds", record.seconds},
                              {"wait_seconds", record.wait_seconds},
                              {"halo_bytes", record.halo_bytes}};
  if (record.scores.valid) line["valid"] = *record.scores.valid;
  if (record.scores.test) line["test"] = *record.scores.test;
  if (record.scores.valid_loss) line["valid_loss"] = *record.scores.valid_loss;
  return line.dump() + '\n';
}

std::string to_json_text(const RunSummary& summary) {
  nlohmann::ordered_json json{
      {"task", name_of(summary.task)},
      {"metric", summary.metric.name},
      {"best_epoch", summary.best_epoch},
      {"valid", or_null(summary.scores.valid)},
      {"test", or_null(summary.scores.test)},
      {"epochs", summary.epochs},
      {"stopped_early", summary.stopped_early},
      {"final_loss", or_null(summary.final_loss)},
      {"version", summary.version},
      {"seed", summary.seed},
      {"dataset_fingerprint", fmt::format("{:016x}", summary.dataset_fingerprint)},
      {"settings", nlohmann::ordered_json::parse(summary.settings)},
      {"label_type", summary.label_type},
      {"epoch_seconds", summary.epoch_seconds},
      {"setup_seconds", summary.setup_seconds},
      {"peak_rss_bytes", summary.peak_rss_bytes},
      {"halo_bytes_per_epoch", summary.halo_bytes_per_epoch},
      {"ranks", summary.ranks},
      {"threads", summary.setups.at(0).threads},
      {"device", summary.setups.at(0).device},
      {"bottleneck", summary.suggested_capacities.empty()
                         ? nullptr
                         : nlohmann::ordered_json(bottleneck_of(summary.per_rank))},
      {"slowest_rank", summary.slowest ? to_json(*summary.slowest) : nullptr},
      {"suggested_capacities", summary.suggested_capacities},
      {"total", to_json(total_of(summary.per_rank))}};
  for (Count rank = 0; rank < summary.ranks; ++rank) {
    nlohmann::ordered_json entry = to_json(summary.per_rank[rank]);
    entry["host"] = summary.setups[rank].host;
    entry["device"] = summary.setups[rank].device;
    entry["threads"] = summary.setups[rank].threads;
    json["per_rank"].push_back(entry);
  }
  if (summary.sheet) {
    json.update(to_json(*summary.sheet));
    for (const ScoredSplit& split : summary.sheet->splits)
      json["baseline"][split.name] = or_null(summary.metric.of(split.baseline));
  }
  return json.dump(2) + '\n';
}

}  // namespace halognn
