#include "train/checkpoint.h"

#include <cmath>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "graph/stored_header.h"
#include "model/weight_distribution.h"
#include "train/stored_settings.h"

namespace halognn {
namespace {

constexpr StoredFormat checkpoint_format{"halognn checkpoint", 7};

constexpr const char* checkpoint_remedy = "restore it, or delete it to start afresh";

FlagValues settings_in(const nlohmann::json& header) {
  FlagValues settings = header.at("settings");
  // Earlier versions wrote these words for a metric that the user left open.
  if (settings["--metric"] == std::vector<std::string>{"not given"}) settings.erase("--metric");
  // And a zero for a last width that the data decides.
  std::ranges::replace(settings["--hidden"], "0", "");
  return settings;
}

Scores scores_in(const nlohmann::json& line) {
  const auto score = [&](const char* key) {
    return line.contains(key) && line[key].is_number() ? std::optional<double>(line[key])
                                                       : std::nullopt;
  };
  return {score("valid"), score("test"), score("valid_loss")};
}

constexpr std::size_t history_columns = 8;

// The table has a row for each epoch, with NaN for a score that it lacks. As text, the history
// would outweigh the weights.
std::vector<double> history_table(const std::vector<EpochRecord>& history) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  std::vector<double> table;
  for (const EpochRecord& record : history) {
    table.insert(
        table.end(),
        {record.loss, record.seconds, record.wait_seconds, static_cast<double>(record.halo_bytes),
         record.scores.valid.value_or(none), record.scores.test.value_or(none),
         record.scores.valid_loss.value_or(none), record.scored_as_last ? 1.0 : 0.0});
  }
  return table;
}

// Before version 3 the history is in the header, as the lines of the log.
std::vector<EpochRecord> history_in(const Hdf5Reader& file, const nlohmann::json& header) {
  std::vector<EpochRecord> history;
  if (header.contains("history")) {
    for (const nlohmann::json& line : header.at("history")) {
      history.push_back({line.at("epoch"), line.at("loss"), line.at("seconds"),
                         line.at("wait_seconds"), line.at("halo_bytes"), scores_in(line),
                         line.contains("scored_as_last")});
    }
    return history;
  }
  const std::vector<double> table = file.read<double>("history");
  file.require(table.size() % history_columns == 0, "history");
  const auto score = [](double value) {
    return std::isnan(value) ? std::nullopt : std::optional(value);
  };
  for (auto row = table.begin(); row != table.end(); row += history_columns) {
    history.push_back({std::ssize(history) + 1, row[0], row[1], row[2], std::llround(row[3]),
                       Scores{score(row[4]), score(row[5]), score(row[6])}, row[7] != 0});
  }
  return history;
}

std::string difference_between(const DatasetSummary& then, const DatasetSummary& now) {
  for (const auto& [what, count] : {std::pair("nodes", &DatasetSummary::nodes),
                                    {"edges", &DatasetSummary::edges},
                                    {"features", &DatasetSummary::features},
                                    {"training nodes", &DatasetSummary::train},
                                    {"validation nodes", &DatasetSummary::valid},
                                    {"test nodes", &DatasetSummary::test}}) {
    if (then.*count != now.*count)
      return fmt::format("it had {} {}, and this has {}", then.*count, what, now.*count);
  }
  return then.class_names != now.class_names ? "its classes differ"
                                             : "its sizes agree, but not its content";
}

std::string stale_name(Count index, Count rank) {
  return fmt::format("stale_{}_of_rank_{}", index, rank);
}

// Before version 6, the file has a row for every vertex, whichever of them a matrix leaves out.
std::vector<float> own_rows_among(const std::vector<float>& all, const StaleSum::Rows& stale) {
  const Count width = stale.columns;
  std::vector<float> some(stale.vertices.size() * width);
  for (Count row = 0; row < std::ssize(stale.vertices); ++row)
    std::copy_n(&all[stale.vertices[row] * width], width, &some[row * width]);
  return some.empty() ? all : some;
}

}  // namespace

FlagValues checkpoint_settings(const std::filesystem::path& path) {
  return settings_in(read_header(Hdf5Reader(path, checkpoint_remedy), checkpoint_format));
}

ResumedRun check_checkpoint(const std::filesystem::path& path, const TrainOptions& options,
                            const DatasetSummary& dataset, const Notify& notify) {
  const Hdf5Reader file(path, checkpoint_remedy);
  const nlohmann::json header = read_header(file, checkpoint_format);
  constexpr const char* start_again = "or start afresh in another folder";
  if (const DatasetSummary then = summary_in(header); then.fingerprint != dataset.fingerprint) {
    throw InputError("{} is of another dataset than {}: {}; give that one, {}", path.string(),
                     options.source.string(), difference_between(then, dataset), start_again);
  }
  const Count epochs = std::ssize(history_in(file, header));
  if (epochs > options.schedule.epochs)
    throw InputError("{} is already at epoch {}; give --epochs at least that, {}", path.string(),
                     epochs, start_again);
  for (const auto& [flag, then, now, is_allowed] : changes_since(settings_in(header), options)) {
    if (!is_allowed)
      throw InputError("{} was made with {} {}, and this run has {}; repeat it, {}", path.string(),
                       flag, then, now, start_again);
    if (flag != "--epochs") notify(fmt::format("{} changes from {} to {}", flag, then, now));
  }
  notify(fmt::format("resuming after epoch {}", epochs));
  const bool is_fitted = header.contains("model");
  ResumedRun run{{is_fitted ? described_model(header.at("model"))
                            : model_of_first_checkpoints(options, dataset),
                  is_fitted},
                 header.value("beside_earlier_model", false)};
  if (file.has("trained_keys")) run.start.model.trained_keys = file.read<NodeKey>("trained_keys");
  return run;
}

std::vector<StaleSum::Rows> Checkpoints::stale_matrices() const {
  std::vector<StaleSum::Rows> all;
  for (const StaleSum* stale : run_.model().runner().stale_sums())
    std::ranges::copy(stale->matrices(), std::back_inserter(all));
  return all;
}

std::vector<std::vector<Count>> Checkpoints::stale_sizes(bool has_all_rows) {
  std::vector<Count> sizes;
  for (const StaleSum::Rows& stale : stale_matrices())
    sizes.push_back((has_all_rows ? run_.graph().nodes().size() : stale.rows) * stale.columns);
  return ranks_.gather(std::move(sizes));
}

void Checkpoints::write_stale(RootWork& writing, std::optional<Hdf5Writer>& file) {
  const std::vector<std::vector<Count>> sizes = stale_sizes(false);
  for (Count index = 0; const StaleSum::Rows& stale : stale_matrices()) {
    std::vector<float> values(stale.rows * stale.columns);
    run_.graph().device().download(stale.matrix, values);
    for (Count rank = 0; rank < std::ssize(sizes); ++rank) {
      if (rank > 0) values = ranks_.take<float>(rank, sizes[rank][index]);
      writing.run([&] { file->write(stale_name(index, rank), values); });
    }
    if (!ranks_.is_root()) ranks_.give(0, std::move(values));
    ++index;
  }
}

void Checkpoints::restore_stale(RootWork& reading, const std::optional<Hdf5Reader>& file,
                                bool has_all_rows) {
  const std::vector<std::vector<Count>> sizes = stale_sizes(has_all_rows);
  for (Count index = 0; const StaleSum::Rows& stale : stale_matrices()) {
    std::vector<float> values;
    // The root's own come last, and stay.
    for (Count rank = std::ssize(sizes) - 1; rank >= 0; --rank) {
      reading.run([&] {
        values = file->read<float>(stale_name(index, rank));
        file->require(std::ssize(values) == sizes[rank][index], stale_name(index, rank));
      });
      values.resize(sizes[rank][index]);
      if (rank > 0) ranks_.give(rank, std::exchange(values, {}));
    }
    if (!ranks_.is_root())
      values = ranks_.take<float>(
          0, (has_all_rows ? run_.graph().nodes().size() : stale.rows) * stale.columns);
    run_.graph().device().upload(stale.matrix,
                                 has_all_rows ? own_rows_among(values, stale) : values);
    ++index;
  }
}

bool Checkpoints::write(const LoopState& state, bool is_last) {
  ranks_.set_stage(fmt::format("while the checkpoint of epoch {} was saved", state.epochs()));
  const Trace::Span span(ranks_.trace(), Trace::Kind::stage, "checkpoint");
  const PlacedGraph& graph = run_.graph();
  const std::vector<float> weights = run_.weights();
  // Weights can be finite and yet so large that no run could go on from them.
  if (!all_finite(ranks_, weights) || !all_finite(ranks_, run_.moments(2)) ||
      (!state.history.back().scores.valid && !run_.can_go_on(state.epochs())))
    return false;
  for (StaleSum* stale : run_.model().runner().stale_sums()) stale->settle();

  std::optional<Hdf5Writer> file;
  RootWork writing(ranks_);
  writing.run([&] {
    output_.emplace(folder_->checkpoint_path(), PendingOutput::Kind::file, true, Inputs{});
    write_header(file.emplace(output_->path()), checkpoint_format, graph.dataset(),
                 {{"settings", settings_by_flag(options_, Scope::kept)},
                  {"model", describe_model(model_)},
                  {"start", nlohmann::json::parse(to_json_line({.scores = state.start}))},
                  {"partition_fingerprint", graph.partition_fingerprint()},
                  {"parts", ranks_.size()},
                  {"best_epoch", state.best_epoch},
                  {"beside_earlier_model", folder_->replaces_a_model() && !is_last}});
    file->write("history", history_table(state.history));
    if (!model_.trained_keys.empty()) file->write("trained_keys", model_.trained_keys);
  });
  const auto write_weights = [&](const char* name, const std::vector<float>& local) {
    const std::vector<float> whole =
        gather_weights(ranks_, model_.architecture, graph.dataset_rows(), local);
    writing.run([&] { file->write(name, whole); });
  };
  write_weights("weights", weights);
  write_weights("first_moments", run_.moments(1));
  write_weights("second_moments", run_.moments(2));
  if (state.best_epoch > 0 || state.start.valid) write_weights("best_weights", state.best_weights);
  write_stale(writing, file);
  writing.run([&] { file->close(); });
  writing.finish();
  is_written_ = true;
  return true;
}

void Checkpoints::commit() {
  if (!std::exchange(is_written_, false)) return;
  const bool is_sound = all_finite(ranks_, run_.moments(2));
  ranks_.on_root([&] {
    if (is_sound) output_->commit();
    output_.reset();
  });
  owns_file_ |= is_sound;
}

LoopState Checkpoints::restore() {
  const PlacedGraph& graph = run_.graph();
  std::optional<Hdf5Reader> file;
  nlohmann::json header;
  std::vector<EpochRecord> history;
  ranks_.on_root([&] {
    const std::filesystem::path path = folder_->checkpoint_path();
    header = read_header(file.emplace(path, checkpoint_remedy), checkpoint_format);
    history = history_in(*file, header);
    if (!options_.exchange.keeps_rows() ||
        header.at("partition_fingerprint") == graph.partition_fingerprint())
      return;
    throw InputError(
        "{} holds the delayed rows of another partition, into {} part(s); resume on those shards, "
        "or with --exchange exact",
        path.string(), header.at("parts").get<Count>());
  });
  header = nlohmann::json::parse(ranks_.broadcast(header.dump()));
  const auto read = [&](const std::string& name, Count size) {
    std::vector<float> values;
    ranks_.on_root([&] {
      values = file->read<float>(name);
      file->require(std::ssize(values) == size, name);
    });
    return values;
  };
  const auto read_weights = [&](const char* name) {
    return scatter_weights(ranks_, model_.architecture, graph.dataset_rows(),
                           read(name, weight_count(model_.architecture)));
  };
  run_.set_weights(read_weights("weights"));
  run_.set_moments(1, read_weights("first_moments"));
  run_.set_moments(2, read_weights("second_moments"));
  LoopState state{ranks_.broadcast(std::move(history)), header.at("best_epoch")};
  if (header.contains("start")) state.start = scores_in(header["start"]);
  if (state.best_epoch > 0 || state.start.valid) state.best_weights = read_weights("best_weights");

  RootWork reading(ranks_);
  restore_stale(reading, file, header.at("version") < 6);
  reading.finish();
  for (StaleSum* stale : run_.model().runner().stale_sums()) stale->resume_after(state.epochs());
  owns_file_ = true;
  return state;
}

}  // namespace halognn
