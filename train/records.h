// What a run reports: a line of metrics.jsonl for each epoch, and summary.json.
//
// A line has the numbers of an EpochRecord, with `valid`, `test` and `valid_loss` if it has them.
// The summary has the plain members of RunSummary, with null where there is no value, and these:
//
//   valid, test       The saved epoch's scores, as a fraction or in the target's units.
//   scores, baseline  As in tasks/score_sheet.h, if the run evaluates. The baseline also has its
//                     own `valid` and `test`.
//   threads, device   The first rank's.
//   per_rank, total   The members of Costs. Each rank also has its host, device and threads.
//   bottleneck        What bottleneck_of() says.
//   slowest_rank      Its `rank`, `cause`, `time_ratio` and `work_ratio`, as in SlowestRank.
//   seeds             After --seeds: the `mean` and the `deviation` of `valid` and of `test`, and
//                     the list of `runs`.
#pragma once

#include <optional>
#include <string>

#include "base/spread.h"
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

// Of one split's scores, such as &Scores::valid.
Spread spread_of(const std::vector<Scores>& runs, std::optional<double> Scores::*split);

inline Metric metric_of(const Model& model) { return find_metric(model.metric); }
// Whether its reports have the areas. Ranking many classes is slow, so it is done only on request.
bool is_ranked(const Model& model);

inline Scores scores_by(const Metric& metric, const Evaluation& evaluation) {
  return {metric.of(evaluation.valid), metric.of(evaluation.test), evaluation.valid_loss};
}

struct EpochRecord {
  Count epoch = 0;
  double loss = 0;              // It is taken before the epoch's step.
  double seconds = 0;           // The root's, which waits for the slowest. It has no evaluation.
  double wait_seconds = 0;      // The mean over ranks.
  Count halo_bytes = 0;         // The sum over ranks.
  Scores scores;                // They are taken after the step, if at all.
  bool scored_as_last = false;  // A longer run would not have evaluated it.
};

struct RunSummary {
  Metric metric;
  bool stopped_early = false;  // By --patience.
  Count epochs = 0;
  Count best_epoch = 0;  // The epoch whose weights were saved.
  Scores scores;         // The scores of that epoch.
  TaskKind task = TaskKind::classes;
  // Of validation and testing. A run that never evaluates has none.
  std::optional<ScoreSheet> sheet;
  std::optional<double> final_loss;
  double epoch_seconds = 0;        // The median.
  double setup_seconds = 0;        // Everything before the first epoch.
  Count peak_rss_bytes = 0;        // The largest rank's peak.
  Count halo_bytes_per_epoch = 0;  // The mean after the first epoch.
  Count ranks = 1;
  std::vector<RankSetup> setups;
  std::vector<Costs> per_rank;               // They cover this job's epochs, without evaluation.
  std::vector<double> suggested_capacities;  // Shard sizes that match the ranks' speeds.
  std::optional<SlowestRank> slowest;
  // These tell whether two runs can be compared.
  std::string version;
  std::uint64_t seed = 0;
  std::uint64_t dataset_fingerprint = 0;
  std::string settings;    // A JSON object.
  std::string label_type;  // As the dataset gives it. Later data may have no labels.
};

std::string to_json_line(const EpochRecord& record);
std::string to_json_text(const RunSummary& summary);

}  // namespace halognn
