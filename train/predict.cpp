#include "train/predict.h"

#include <cmath>

#include "base/csv.h"
#include "base/error.h"
#include "datasets/npy.h"
#include "graph/shard_file.h"
#include "train/load_shard.h"
#include "train/ordered_output.h"
#include "train/run_folder.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr Count lines_per_round = 1 << 18;
constexpr Count logits_per_round = 1 << 23;

void require_distinct_files(const PredictOptions& options) {
  const auto resolved = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  std::vector<fs::path> taken{resolved(model_path(options.run)), resolved(options.source)};
  for (const fs::path& output : {options.output, options.logits}) {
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

Model model_for(const PredictOptions& options, Count rank_count) {
  Model model = read_model(model_path(options.run));
  const DatasetSummary dataset = peek_summary(options.source, rank_count);
  if (model.architecture.features != dataset.features) {
    throw InputError(
        "{} has {} features, but the model in {} takes {}; give data with the same columns",
        options.source.string(), dataset.features, options.run.string(),
        model.architecture.features);
  }
  return model;
}

// Only the root needs to see the run.
Model shared_with_all(Communicator& ranks, const Model& on_root) {
  const Architecture& known = on_root.architecture;
  const auto sizes =
      ranks.broadcast(std::vector{known.layers, known.hidden, known.features, known.classes});
  Model model;
  model.architecture = {ranks.broadcast(known.model), sizes[0], sizes[1], sizes[2], sizes[3]};
  model.weights = ranks.broadcast(on_root.weights);
  TextColumn names;
  for (const std::string& name : on_root.class_names) append_text(names, name);
  names = {ranks.broadcast(names.offsets), ranks.broadcast(names.entries)};
  for (Count row = 0; row < names.rows(); ++row)
    model.class_names.emplace_back(text_at(names, row));
  return model;
}

void write_classes(Communicator& ranks, OutputFile* file, ShardedModel& placed,
                   const Model& model) {
  const Classification result = placed.classify();
  const TextColumn& names = placed.nodes().names;
  const auto id_of = [&](Count vertex) {
    return names.rows() > 0 ? csv_cell(text_at(names, vertex))
                            : std::to_string(placed.dataset_rows()[vertex]);
  };
  ranks.together([&] {
    for (Count vertex = 0; vertex < placed.nodes().size(); ++vertex) {
      if (!std::isnan(result.probabilities[vertex])) continue;
      throw InputError(
          "the output for node {} is not finite; check that the features are on the scale of the "
          "training data, and that training did not diverge",
          id_of(vertex));
    }
    if (ranks.is_root()) file->write("id,prediction,probability\n");
  });
  write_in_dataset_order(ranks, file, placed.dataset_rows(), placed.dataset().nodes,
                         lines_per_round, [&](LocalId vertex) {
                           return fmt::format("{},{},{:.6f}\n", id_of(vertex),
                                              csv_cell(model.class_names[result.classes[vertex]]),
                                              result.probabilities[vertex]);
                         });
}

void write_logits(Communicator& ranks, OutputFile* file, ShardedModel& placed, Device& device,
                  Count classes) {
  std::vector<float> logits(placed.nodes().size() * classes);
  device.download(placed.network().logits(), logits);
  ranks.on_root([&] { file->write(npy_float_header(placed.dataset().nodes, classes)); });
  write_in_dataset_order(
      ranks, file, placed.dataset_rows(), placed.dataset().nodes,
      std::min(lines_per_round, logits_per_round / classes), [&](LocalId vertex) {
        return std::string(reinterpret_cast<const char*>(&logits[vertex * classes]),
                           classes * sizeof(float));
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
  std::optional<ScratchFolder> scratch;
  ranks.on_root([&] {
    model = model_for(options, ranks.size());
    require_distinct_files(options);
    classes.open(options.output, options.replace);
    if (!options.logits.empty()) logits.open(options.logits, options.replace);
    scratch.emplace(fs::absolute(options.output).parent_path());
  });
  model = shared_with_all(ranks, model);
  const Compute compute = start_compute(ranks, options.compute, notify);
  Shard shard =
      load_shard(ranks, options.source, scratch ? scratch->path() / "parts" : "", false, notify);
  scratch.reset();

  ShardedModel placed(*compute.device, ranks, std::move(shard), model.architecture, std::nullopt);
  compute.device->upload(placed.network().weights().buffer, model.weights);
  write_classes(ranks, classes.file(), placed, model);
  if (ranks.all_gather(options.logits.native().size())[0] > 0) {  // The root's flag decides.
    write_logits(ranks, logits.file(), placed, *compute.device, model.architecture.classes);
  }
  ranks.on_root([&] {
    logits.commit();
    classes.commit();
  });
  return placed.dataset().nodes;
}

}  // namespace halognn
