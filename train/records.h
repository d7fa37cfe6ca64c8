// What a run reports: a line of metrics.jsonl for each epoch, and summary.json.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "model/files/model_file.h"
#include "train/compute.h"
#include "train/run.h"

namespace halognn {

// The values of the run's metric. An empty split has none.
struct Scores {
  std::optional<double> valid;
  std::optional<double> test;
  std::optional<double> valid_loss;

  // Ties go to the lower loss.
  [[nodiscard]] bool beats(const Scores& other, const Metric& metric) const {
    return valid != other.valid ? metric.prefers(valid, other.valid)
                                : valid_loss && valid_loss < other.valid_loss;
  }
};

inline const Metric& metric_of(const Model& model) { return find_metric(model.metric); }
// Whether its reports have the areas. Ranking many classes is slow, so it is done only on request.
bool is_ranked(const Model& model);

inline Scores scores_by(const Metric& metric, const Evaluation& evaluation) {
  return {metric.of(evaluation.valid), metric.of(evaluation.test), evaluation.valid_loss};
}

struct EpochRecord {
  Count epoch = 0;
  double loss = 0;              // Before the epoch's step.
  double seconds = 0;           // Of the slowest rank, without evaluation.
  double wait_seconds = 0;      // The mean over ranks.
  Count halo_bytes = 0;         // The sum over ranks.
  Scores scores;                // After the step, if it was evaluated.
  bool scored_as_last = false;  // A longer run would not have evaluated it.
};

struct RunSummary {
  Metric metric;
  bool stopped_early = false;
  Count epochs = 0;
  Count best_epoch = 0;                  // The epoch whose weights were saved.
  Scores scores;                         // At that epoch.
  std::optional<Evaluation> evaluation;  // Of those weights, unless the run never evaluates.
  std::vector<std::string> class_names;
  std::optional<double> final_loss;
  double epoch_seconds = 0;  // The median.
  double setup_seconds = 0;
  Count peak_rss_bytes = 0;        // Of the largest rank.
  Count halo_bytes_per_epoch = 0;  // The mean after the first epoch.
  Count ranks = 1;
  std::vector<RankSetup> setups;
  std::vector<Costs> per_rank;  // Over this job's epochs, without evaluation.
  std::vector<double> suggested_capacities;
  // These tell whether two runs compare.
  std::string version;
  std::uint64_t seed = 0;
  std::uint64_t dataset_fingerprint = 0;
  std::string settings;  // A JSON object.
};

nlohmann::ordered_json to_json(const SplitScores& scores, const std::vector<std::string>& names);
std::string to_json_line(const EpochRecord& record);
std::string to_json_text(const RunSummary& summary);

}  // namespace halognn
