#include "train/predict.h"

#include <cmath>

#include "base/error.h"
#include "datasets/input/npy.h"
#include "graph/shard_file.h"
#include "train/load_shard.h"
#include "train/model_fit.h"
#include "train/ordered_output.h"
#include "train/prediction_table.h"
#include "train/run_folder.h"
#include "train/weight_sharing.h"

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
  require_fitting_data(model, dataset, options.source, notify);
  if (!options.embeddings.empty() && model.architecture.depth() == 1)
    throw InputError("the model in {} has one layer, and so no embeddings; use --logits",
                     options.run.string());
  return model;
}

void write_table(Communicator& ranks, OutputFile* file, ShardedModel& placed, const Model& model,
                 bool raw) {
  const Classification result = placed.classify();
  const Count columns = model.multi_label ? model.architecture.classes() : 1;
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
  if (!ranks.root_decides(file != nullptr)) return;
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
  const std::string description = ranks.broadcast(ranks.is_root() ? describe_model(model) : "");
  if (!ranks.is_root()) model = described_model(description);
  const Compute compute = start_compute(ranks, options.compute, notify);
  Shard shard = load_shard(ranks, options.source, scratch ? scratch->path() / "parts" : "",
                           EarlierParts::keep, notify);
  scratch.reset();
  ranks.together([&] { prepare_inputs(model, shard); });

  ShardedModel placed(*compute.device, ranks, std::move(shard), model.architecture, std::nullopt);
  placed.network().set_weights(
      scatter_weights(ranks, model.architecture, placed.dataset_rows(), std::move(model.weights)));
  write_table(ranks, classes.file(), placed, model, ranks.root_decides(options.raw_ids));
  write_array(ranks, logits.file(), placed, placed.network().logits(),
              model.architecture.classes());
  write_array(ranks, embeddings.file(), placed, placed.network().embeddings(),
              model.architecture.inputs_of(model.architecture.depth() - 1));
  ranks.on_root([&] {
    embeddings.commit();
    logits.commit();
    classes.commit();
  });
  return placed.dataset().nodes;
}

}  // namespace halognn
