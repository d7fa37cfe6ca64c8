#include "predict/predict.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "datasets/input/npy.h"
#include "graph/shard_file.h"
#include "train/run_folder.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

Count rows_per_round(Count columns) {
  constexpr Count most_lines = 1 << 18;
  constexpr Count most_numbers = 1 << 22;
  return std::min(most_lines, divide_up(most_numbers, std::max<Count>(columns, 1)));
}

void require_distinct_files(const PredictOptions& options) {
  const auto resolved = [](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path));
  };
  std::vector<fs::path> taken;
  for (const fs::path& output : {options.output, options.logits, options.embeddings}) {
    if (output.empty()) continue;
    if (std::ranges::count(taken, resolved(output)) > 0) {
      throw InputError("{} is named twice in this command; give each output a file of its own",
                       output.string());
    }
    if (is_shard_name(resolved(output))) {
      throw InputError("{} is the name of a shard; choose another output name", output.string());
    }
    taken.push_back(resolved(output));
  }
}

void require_possible_outputs(const PredictOptions& options, const Model& model) {
  if (!options.embeddings.empty() && model.architecture.depth() == 1)
    throw InputError("the model in {} has one layer, and so no embeddings; use --logits",
                     options.run.string());
  if (options.form.threshold && !model.multi_label && !positive_class_of(model)) {
    throw InputError(
        "--threshold needs two classes, and the model in {} has {}; use --probabilities all",
        options.run.string(), model.class_names.size());
  }
  require_distinct_files(options);
}

Inputs files_read(const PredictOptions& options) {
  Inputs inputs = files_of(options.source);
  inputs.push_back(model_path(options.run));
  return inputs;
}

// An output of the root, if the user asked for it. On other ranks it is empty.
class RootOutput {
 public:
  void open(const fs::path& target, const PredictOptions& options) {
    if (target.empty()) return;
    is_table_ = target == "-" || is_one_of(target.extension().native(), {".csv"});
    sink_ = options.standard_output;
    if (target == "-") return;
    pending_ = std::make_unique<PendingOutput>(target, PendingOutput::Kind::file, options.replace,
                                               files_read(options));
    file_ = std::make_unique<OutputFile>(pending_->path());
    sink_ = [file = file_.get()](std::string_view bytes) { file->write(bytes); };
  }
  [[nodiscard]] const ByteSink& sink() const { return sink_; }
  [[nodiscard]] bool is_table() const { return is_table_; }
  // Null if there is no file.
  PendingOutput* close() {
    file_.reset();
    return pending_.get();
  }

 private:
  std::unique_ptr<PendingOutput> pending_;
  std::unique_ptr<OutputFile> file_;
  ByteSink sink_;
  bool is_table_ = false;
};

// Returns the logits if they are wanted.
std::vector<float> write_table(Communicator& ranks, const RootOutput& output, AppliedModel& applied,
                               const TableForm& form, bool gives_logits) {
  const Model& model = applied.model();
  PredictionColumns columns;
  ranks.together([&] { columns = task_of(model).columns(model, form); });
  Classification result = applied.classify(gives_logits || columns.numbers > 0);
  ranks.on_root([&] { output.sink()("id," + columns.header + '\n'); });
  const Outputs outputs{model.architecture.classes(), result.classes, result.probabilities,
                        result.logits};
  const PlacedGraph& graph = applied.graph();
  const auto line = [&](LocalId vertex) {
    return fmt::format("{},{}\n", form.cell(graph.id_of(vertex)), columns.cells(outputs, vertex));
  };
  write_in_dataset_order(ranks, output.sink(), graph.dataset_rows(), graph.dataset().nodes,
                         rows_per_round(columns.numbers), line);
  return std::move(result.logits);
}

// A table gets the ids, and a column of each name.
void write_matrix(Communicator& ranks, const RootOutput& output, const PlacedGraph& graph,
                  const std::vector<float>& values, const std::vector<std::string>& names,
                  const TableForm& form) {
  const bool is_table = ranks.root_decides(output.is_table());
  const Count columns = std::ssize(names);
  ranks.on_root([&] {
    std::string header = "id";
    for (const std::string& name : names) header += ',' + form.cell(name);
    output.sink()(is_table ? header + '\n' : npy_float_header(graph.dataset().nodes, columns));
  });
  const auto record = [&](LocalId vertex) {
    const auto row = std::span(values).subspan(vertex * columns, columns);
    if (!is_table) return std::string(reinterpret_cast<const char*>(row.data()), row.size_bytes());
    return fmt::format("{},{}\n", form.cell(graph.id_of(vertex)), fmt::join(row, ","));
  };
  write_in_dataset_order(ranks, output.sink(), graph.dataset_rows(), graph.dataset().nodes,
                         rows_per_round(columns), record);
}

std::vector<std::string> prefixed(const char* prefix, std::vector<std::string> names) {
  for (std::string& name : names) name.insert(0, prefix);
  return names;
}

}  // namespace

Count predict(Communicator& ranks, const PredictOptions& options, const Notify& notify) {
  Model saved;
  RootOutput classes;
  RootOutput logits;
  RootOutput embeddings;
  ranks.on_root([&] {
    if (options.output.empty())
      throw InputError("the output's name is empty; give -o a file, or -");
    saved = read_fitting_model(options, ranks.size(), notify);
    require_possible_outputs(options, saved);
    classes.open(options.output, options);
    logits.open(options.logits, options);
    embeddings.open(options.embeddings, options);
  });
  // Only the root's flags say what is written.
  const TableForm form = ranks.all_gather(options.form)[0];
  const bool gives_logits = ranks.root_decides(logits.sink() != nullptr);
  const bool gives_embeddings = ranks.root_decides(embeddings.sink() != nullptr);
  AppliedModel applied(ranks, std::move(saved), options, fs::absolute(options.output).parent_path(),
                       notify, gives_embeddings);
  const Architecture& architecture = applied.model().architecture;
  if (const std::vector<float> values = write_table(ranks, classes, applied, form, gives_logits);
      gives_logits) {
    write_matrix(ranks, logits, applied.graph(), values,
                 prefixed("logit_", applied.model().class_names), form);
  }
  if (gives_embeddings) {
    write_matrix(
        ranks, embeddings, applied.graph(), applied.placed().embeddings(),
        prefixed("embedding_", numbered_names(architecture.inputs_of(architecture.depth() - 1))),
        form);
  }
  ranks.on_root([&] {
    std::vector files{embeddings.close(), logits.close(), classes.close()};
    std::erase(files, nullptr);
    if (!files.empty()) files.back()->commit({files.begin(), files.end() - 1});
  });
  return applied.graph().dataset().nodes;
}

}  // namespace halognn
