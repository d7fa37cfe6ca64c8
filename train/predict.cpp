#include "train/predict.h"

#include <cmath>

#include "base/error.h"
#include "datasets/input/npy.h"
#include "graph/shard_file.h"
#include "train/load_shard.h"
#include "train/ordered_output.h"
#include "train/prediction_table.h"
#include "train/run_folder.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr Count lines_per_round = 1 << 18;
constexpr Count numbers_per_round = 1 << 23;

void require_distinct_files(const PredictOptions& options) {
  const auto resolved = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  std::vector<fs::path> taken{resolved(model_path(options.run)), resolved(options.source)};
  for (const fs::path& output : {options.output, options.logits, options.embeddings}) {
    if (output.empty()) continue;
    if (std::ranges::count(taken, resolved(output)) > 0) {
      throw InputError("{} is named twice in this command; give each output a file of its own",
                       output.string());
    }
    if (is_shard_name(output)) {
      throw InputError("{} is the name of a shard; choose another output name", output.string());
    }
    taken.push_back(resolved(output));
  }
}

Model fitting_model(const PredictOptions& options, Count rank_count, const Notify& notify) {
  Model model = read_model(model_path(options.run));
  const DatasetSummary dataset = peek_summary(options.source, rank_count);
  if (model.architecture.features != dataset.features) {
    throw InputError(
        "{} has {} features, but the model in {} takes {}; give data with the same columns",
        options.source.string(), dataset.features, options.run.string(),
        model.architecture.features);
  }
  const auto& theirs = dataset.feature_names;
  const auto& ours = model.feature_names;
  if (!theirs.empty() && !ours.empty() && theirs != ours) {
    const auto [found, wanted] = std::ranges::mismatch(theirs, ours);
    throw InputError(
        "{} has the feature {} where the model was trained on {}; import it as the training data "
        "was, with the same --feature-columns in the same order, or the same --seed",
        options.source.string(), found == theirs.end() ? "of none" : quote(*found),
        wanted == ours.end() ? "none" : quote(*wanted));
  }
  if (model.undirected && dataset.profile && dataset.profile->one_way > 0) {
    notify(
        fmt::format("warning: the model learnt on an undirected graph, and {} has one-way edges; "
                    "import it with --undirected",
                    options.source.string()));
  }
  if (!options.embeddings.empty() && model.architecture.layers == 1)
    throw InputError("the model in {} has one layer, and so no embeddings; use --logits",
                     options.run.string());
  return model;
}

void write_table(Communicator& ranks, OutputFile* file, ShardedModel& placed, const Model& model,
                 bool raw) {
  const Classification result = placed.classify();
  const Count columns = model.multi_label ? model.architecture.classes : 1;
  std::vector<float> logits;
  if (model.multi_label) logits = placed.download(placed.network().logits(), columns);
  const PredictionTable table(model, placed, result, logits, raw);
  ranks.together([&] {
    for (Count vertex = 0; vertex < placed.nodes().size(); ++vertex) {
      if (!std::isnan(result.probabilities[vertex])) continue;
      throw InputError(
          "the output for node {} is not finite; check that the features are on the scale of the "
          "training data, and that training did not diverge",
          quote(placed.nodes().id_of(vertex, placed.dataset_rows()[vertex])));
    }
    if (ranks.is_root()) file->write(table.header());
  });
  write_in_dataset_order(ranks, file, placed.dataset_rows(), placed.dataset().nodes,
                         std::min(lines_per_round, numbers_per_round / columns),
                         [&](LocalId vertex) { return table.line(vertex); });
}

void write_array(Communicator& ranks, OutputFile* file, const ShardedModel& placed, MatrixId matrix,
                 Count columns) {
  if (ranks.all_gather(Count{file != nullptr ? 1 : 0})[0] == 0) return;  // The root's flag decides.
  const std::vector<float> values = placed.download(matrix, columns);
  ranks.on_root([&] { file->write(npy_float_header(placed.dataset().nodes, columns)); });
  write_in_dataset_order(
      ranks, file, placed.dataset_rows(), placed.dataset().nodes,
      std::min(lines_per_round, numbers_per_round / columns), [&](LocalId vertex) {
        return std::string(reinterpret_cast<const char*>(&values[vertex * columns]),
                           columns * sizeof(float));
      });
}

// An output of the root. On other ranks it is empty.
class RootOutput {
 public:
  void open(const fs::path& target, bool replace) {
    pending_ = std::make_unique<PendingOutput>(target, PendingOutput::Kind::file, replace);
    file_ = std::make_unique<OutputFile>(pending_->path());
  }
  [[nodiscard]] OutputFile* file() const { return file_.get(); }
  void commit() {
    file_.reset();
    if (pending_) pending_->commit();
  }

 private:
  std::unique_ptr<PendingOutput> pending_;
  std::unique_ptr<OutputFile> file_;
};

}  // namespace

Count predict(Communicator& ranks, const PredictOptions& options, const Notify& notify) {
  Model model;
  RootOutput classes;
  RootOutput logits;
  RootOutput embeddings;
  std::optional<ScratchFolder> scratch;
  ranks.on_root([&] {
    model = fitting_model(options, ranks.size(), notify);
    require_distinct_files(options);
    classes.open(options.output, options.replace);
    if (!options.logits.empty()) logits.open(options.logits, options.replace);
    if (!options.embeddings.empty()) embeddings.open(options.embeddings, options.replace);
    scratch.emplace(fs::absolute(options.output).parent_path());
  });
  // Only the root needs to see the run.
  const std::vector<float> weights = ranks.broadcast(model.weights);
  model = described_model(ranks.broadcast(describe_model(model)));
  const Compute compute = start_compute(ranks, options.compute, notify);
  Shard shard =
      load_shard(ranks, options.source, scratch ? scratch->path() / "parts" : "", false, notify);
  scratch.reset();
  ranks.together([&] { normalise(shard.nodes.features, model.normalisation); });

  ShardedModel placed(*compute.device, ranks, std::move(shard), model.architecture, std::nullopt);
  compute.device->upload(placed.network().weights().buffer, weights);
  write_table(ranks, classes.file(), placed, model,
              ranks.all_gather(Count{options.raw_ids ? 1 : 0})[0] == 1);
  write_array(ranks, logits.file(), placed, placed.network().logits(), model.architecture.classes);
  write_array(ranks, embeddings.file(), placed, placed.network().embeddings(),
              model.architecture.hidden);
  ranks.on_root([&] {
    embeddings.commit();
    logits.commit();
    classes.commit();
  });
  return placed.dataset().nodes;
}

}  // namespace halognn
