#include "train/records.h"

#include <nlohmann/json.hpp>

namespace halognn {
namespace {

nlohmann::ordered_json or_null(const std::optional<double>& score) {
  return score ? nlohmann::ordered_json(*score) : nullptr;
}

}  // namespace

std::string to_json_line(const EpochRecord& record) {
  nlohmann::ordered_json line{{"epoch", record.epoch},
                              {"loss", record.loss},
                              {"seconds", record.seconds},
                              {"wait_seconds", record.wait_seconds},
                              {"halo_bytes", record.halo_bytes}};
  if (record.scores.valid) line["valid"] = *record.scores.valid;
  if (record.scores.test) line["test"] = *record.scores.test;
  return line.dump() + '\n';
}

std::string to_json_text(const RunSummary& summary) {
  const nlohmann::ordered_json json{{"metric", "accuracy"},
                                    {"best_epoch", summary.best_epoch},
                                    {"valid", or_null(summary.scores.valid)},
                                    {"test", or_null(summary.scores.test)},
                                    {"epochs", summary.epochs},
                                    {"final_loss", summary.final_loss},
                                    {"epoch_seconds", summary.epoch_seconds},
                                    {"setup_seconds", summary.setup_seconds},
                                    {"peak_rss_bytes", summary.peak_rss_bytes},
                                    {"halo_bytes_per_epoch", summary.halo_bytes_per_epoch},
                                    {"ranks", summary.ranks},
                                    {"threads", summary.threads},
                                    {"device", summary.device}};
  return json.dump(2) + '\n';
}

}  // namespace halognn
