#include "cli/progress.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace halognn {
namespace {

constexpr Count bar_width = 16;
// A log gets about this many lines, and more if that would leave it quiet for long.
constexpr Count log_lines = 20;

}  // namespace

void report_epoch(Console& console, nlohmann::ordered_json run, const EpochRecord& record) {
  if (!console.gives_events()) return;
  run.update(nlohmann::ordered_json::parse(to_json_line(record)));
  console.event(run);
}

void Progress::show(const EpochRecord& record, const Metric& metric) {
  const Count epoch = record.epoch;
  if (first_epoch_ == 0) {
    first_epoch_ = epoch;
    since_first_ = {};
  }
  if (record.scores.valid) latest_valid_ = record.scores.valid;
  const bool due = console_.has_status() ? since_shown_.seconds() >= redraw_seconds
                                         : epoch % divide_up(epochs_, log_lines) == 0 ||
                                               since_shown_.seconds() >= longest_silence_seconds;
  if (!due && epoch != first_epoch_ && epoch != epochs_) return;
  since_shown_ = {};

  const double pace = epoch == first_epoch_
                          ? record.seconds
                          : since_first_.seconds() * ratio(1, epoch - first_epoch_);
  std::string line = fmt::format("epoch {}/{}  loss {:.4g}", epoch, epochs_, record.loss);
  if (latest_valid_) line += "  valid " + metric.text_of(latest_valid_);
  if (epoch < epochs_)
    line += fmt::format("  {} left", format_seconds(pace * static_cast<double>(epochs_ - epoch)));
  if (!console_.has_status()) return console_.note(line);
  const std::string done(bar_width * epoch / epochs_, '#');
  console_.status(fmt::format("[{:.<{}}] {}", done, bar_width, line));
}

}  // namespace halognn
