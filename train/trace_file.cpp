#include "train/trace_file.h"

#include "base/machine.h"
#include "comm/mpi/root_work.h"
#include "train/train.h"

namespace halognn {
namespace {

// This many take about half a gigabyte, which a browser can still open.
constexpr Count most_trace_events = 4'000'000;

constexpr std::string_view trace_start = "{\"traceEvents\":[\n";

bool is_trace(const std::filesystem::path& path) {
  std::string start(trace_start.size(), ' ');
  if (std::filesystem::is_regular_file(path))
    std::ifstream(path).read(start.data(), std::ssize(start));
  return start == trace_start;
}

}  // namespace

TraceFile::TraceFile(Communicator& ranks, const TrainOptions& options)
    : ranks_(ranks), is_wanted_(ranks.root_decides(!options.trace.empty())) {
  if (!is_wanted_) return;
  ranks.on_root([&] {
    if (belongs_to_run(options.trace, options.run))
      throw InputError("the run itself writes {}; give --trace another name, such as trace.json",
                       options.trace.string());
    output_.emplace(options.trace, PendingOutput::Kind::file,
                    options.replace || (options.checkpointing.resume && is_trace(options.trace)),
                    inputs_of(options));
  });
  ranks.trace().start(most_trace_events / ranks.size());
}

void TraceFile::finish(const Notify& notify) {
  if (!is_wanted_) return;
  const bool is_cut_short = ranks_.trace().is_full();
  const std::string own = ranks_.trace().finish(
      ranks_.rank(), fmt::format("rank {} on {}", ranks_.rank(), host_name().data()));
  const std::vector<Count> sizes = ranks_.gather_one<Count>(std::ssize(own));
  if (!ranks_.is_root()) ranks_.give<char>(0, {own.begin(), own.end()});
  RootWork writing(ranks_);
  std::optional<OutputFile> file;
  writing.run([&] { file.emplace(output_->path()).write(std::string(trace_start) + own); });
  for (Count peer = 1; peer < std::ssize(sizes); ++peer) {
    const std::vector<char> events = ranks_.take<char>(peer, sizes[peer]);
    writing.run([&] { file->write(",\n" + std::string(events.begin(), events.end())); });
  }
  writing.run([&] {
    file->write("\n]}\n");
    output_->commit();
  });
  writing.finish();
  if (ranks_.any(is_cut_short))
    notify(fmt::format(
        "warning: the trace has only the first {} events of each rank; trace fewer epochs",
        most_trace_events / ranks_.size()));
}

}  // namespace halognn
