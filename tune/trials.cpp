#include "tune/trials.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/csv.h"

namespace halognn {

const Curve::Point& Curve::at(Count epoch) const {
  const auto later = std::ranges::upper_bound(points, epoch, {}, &Point::epoch);
  return later == points.begin() ? *later : later[-1];
}

Outcome outcome_of(const LoopState& state, const Metric& metric) {
  Outcome outcome{state.start, state.epochs()};
  std::vector<Curve::Point>& points = outcome.curve.points;
  for (const EpochRecord& record : state.history) {
    if (!record.scores.valid) continue;
    if (record.scores.beats(outcome.scores, metric)) {
      outcome.scores = record.scores;
      outcome.best_epoch = record.epoch;
    }
    Curve::Point point{record.epoch, outcome.scores.valid.value(),
                       record.scores.valid_loss.value_or(0)};
    if (!points.empty()) point.loss = std::min(point.loss, points.back().loss);
    if (points.empty() || point.valid != points.back().valid || point.loss < points.back().loss)
      points.push_back(point);
  }
  return outcome;
}

std::vector<Scores> Trial::scores() const {
  std::vector<Scores> all(runs.size());
  std::ranges::transform(runs, all.begin(), &Outcome::scores);
  return all;
}

double Trial::seconds() const {
  double sum = 0;
  for (const Outcome& run : runs) sum += run.seconds;
  return sum;
}

std::string RunOrder::name() const {
  const std::string own = fmt::format("{}-run-{}", place + 1, run + 1);
  return repeats() ? fmt::format("{}-after-{}", own, trial.runs[run].epochs) : own;
}

double Judge::noise(double score) const {
  const double error = metric.lower_is_better ? score : 1 - score;
  const double variance = metric.is_share ? score * error : error * error;
  return std::sqrt(variance / static_cast<double>(examples));
}

std::vector<Count> Judge::ranking(const std::vector<Trial>& trials) const {
  std::vector<Count> places;
  std::vector<Scores> means;
  for (const Trial& trial : trials) {
    if (!trial.runs.empty()) places.push_back(std::ssize(means));
    means.push_back({trial.valid().mean, {}, spread_of(trial.scores(), &Scores::valid_loss).mean});
  }
  std::ranges::stable_sort(
      places, [&](Count one, Count other) { return means[one].beats(means[other], metric); });
  return places;
}

std::string flags_of(const Choices& choices) {
  std::vector<std::string> flags;
  for (const auto& [key, text] : choices) {
    const std::string value = text == "true" ? "" : text == "false" ? "=false" : ' ' + text;
    flags.insert(key == "model" ? flags.begin() : flags.end(), fmt::format("--{}{}", key, value));
  }
  return fmt::to_string(fmt::join(flags, " "));
}

std::string trials_table(const std::vector<Trial>& trials, std::optional<Count> chosen) {
  std::set<std::string> keys;
  for (const Trial& trial : trials) {
    for (const auto& [key, text] : trial.choices) keys.insert(key);
  }
  std::string table = "trial,status,valid,valid_deviation,seeds,epochs_run,best_epoch,seconds";
  for (const std::string& key : keys) table += ',' + key;
  table += ",note\n";
  const auto number = [](std::optional<double> value) {
    return value ? fmt::to_string(*value) : "";
  };
  for (Count place = 0; const Trial& trial : trials) {
    const Outcome first = trial.runs.empty() ? Outcome{} : trial.runs[0];
    const char* status = name_of(trial.status);
    table +=
        fmt::format("{},{},{},{},{},{},{},{:.2f}", place + 1, place == chosen ? "chosen" : status,
                    number(trial.valid().mean), number(trial.valid().deviation), trial.runs.size(),
                    first.epochs, first.best_epoch, trial.seconds());
    for (const std::string& key : keys) {
      const Choices& source = trial.choices.contains(key) ? trial.choices : trial.settings;
      table += ',' + (source.contains(key) ? csv_cell(source.at(key)) : "");
    }
    table += ',' + csv_cell(trial.note) + '\n';
    ++place;
  }
  return table;
}

}  // namespace halognn
