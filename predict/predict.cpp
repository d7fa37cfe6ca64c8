#include "predict/predict.h"

#include "base/error.h"
#include "graph/shard_file.h"
#include "model/inputs/compatibility.h"
#include "predict/pair_table.h"
#include "predict/prediction_tables.h"
#include "train/load_shard.h"
#include "train/run_folder.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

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

void require_possible_pairs(const PredictOptions& options, const Model& model) {
  const std::string run = options.run;
  const Decoder& decoder = model.architecture.decoder;
  const bool lists_pairs = !options.pairs.tables.edges.empty();
  if (options.top && decoder.kind != Decoder::Kind::dot) {
    throw InputError("--top needs a model of links with --decoder dot, and that in {} {}", run,
                     decoder ? "has an mlp; score chosen pairs with --pairs"
                             : "is of nodes; leave it out, or import with --task links");
  }
  if (lists_pairs && !decoder)
    throw InputError(
        "--pairs needs a model of links or of edge labels, and that in {} is of nodes; leave it "
        "out",
        run);
  if (lists_pairs && decoder.features > 0) {
    throw InputError(
        "the model in {} reads each edge's features, which --pairs does not give; add the pairs to "
        "the edge table without labels, and import it with --for-model",
        run);
  }
  if (lists_pairs || options.top || !decoder) return;
  if (decoder.of_links && options.logits.empty() && options.embeddings.empty()) {
    throw InputError(
        "the model in {} scores links; list the pairs with --pairs FILE, or ask for each node's "
        "best new links with --top K",
        run);
  }
  if (!decoder.of_links && !peek_summary(options.source).task.edge_labels) {
    throw InputError(
        "the model in {} labels edges, and {} does not list its edges as examples; import it with "
        "--for-model, or give --pairs",
        run, options.source.string());
  }
}

void require_possible_outputs(const PredictOptions& options, const Model& model) {
  if (!options.embeddings.empty() && !program_of(model.architecture).embeddings())
    throw InputError("the model in {} has one layer, and so no embeddings; use --logits",
                     options.run.string());
  if (model.task != TaskKind::classes &&
      (options.form.threshold || options.form.probabilities == Probabilities::all)) {
    throw InputError("{} is for classes, and the task of the model in {} is {}; leave it out",
                     options.form.threshold ? "--threshold" : "--probabilities",
                     options.run.string(), name_of(model.task));
  }
  if (options.form.threshold && !model.multi_label && !positive_class_of(model)) {
    throw InputError(
        "--threshold needs two classes, and the model in {} has {}; use --probabilities all",
        options.run.string(), model.class_names.size());
  }
  require_possible_pairs(options, model);
  require_distinct_files(options);
}

Inputs files_read(const PredictOptions& options) {
  Inputs inputs = files_of(options.source);
  inputs.push_back(model_path(options.run));
  inputs.insert(inputs.end(), options.pairs.tables.edges.begin(), options.pairs.tables.edges.end());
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

fs::path scratch_parent_of(const PredictOptions& options) {
  return fs::absolute(options.output).parent_path();
}

// Collective. Gives the shard the pairs to score, and returns their number over all ranks.
Count choose_pairs(Communicator& ranks, const PredictOptions& options, const Model& model,
                   Shard& shard, const Notify& notify) {
  if (ranks.root_decides(options.top.has_value())) shard.pairs = {};
  if (!ranks.root_decides(!options.pairs.tables.edges.empty())) return shard.header.dataset.pairs;
  ImportOptions file = options.pairs;
  file.scratch_parent = scratch_parent_of(options);
  AskedPairs asked = read_pair_table(ranks, file, model, shard, options.source, notify);
  shard.pairs = std::move(asked.own);
  return asked.total;
}

std::vector<std::string> prefixed(const char* prefix, std::vector<std::string> names) {
  for (std::string& name : names) name.insert(0, prefix);
  return names;
}

}  // namespace

Count predict(Communicator& ranks, const PredictOptions& options, const Notify& notify) {
  Model saved;
  RootOutput table;
  RootOutput logits;
  RootOutput embeddings;
  ranks.on_root([&] {
    if (options.output.empty())
      throw InputError("the output's name is empty; give -o a file, or -");
    saved = read_fitting_model(options, ranks.size(), notify);
    require_possible_outputs(options, saved);
    table.open(options.output, options);
    logits.open(options.logits, options);
    embeddings.open(options.embeddings, options);
  });
  // Only the root's flags say what is written.
  const TableForm form = ranks.all_gather(options.form)[0];
  const std::optional<Count> top = ranks.all_gather(options.top)[0];
  const bool gives_logits = ranks.root_decides(logits.sink() != nullptr);
  const bool gives_embeddings = ranks.root_decides(embeddings.sink() != nullptr);
  // The last layer of a model of links is its embeddings.
  const bool of_links = ranks.root_decides(saved.task == TaskKind::links);
  Count pairs = 0;
  const auto adjust = [&](const Model& model, Shard& shard) {
    pairs = choose_pairs(ranks, options, model, shard, notify);
    offer_labels(ranks, model, shard, options.source, notify);
  };
  AppliedModel applied(ranks, std::move(saved), options, scratch_parent_of(options), notify,
                       gives_embeddings || top || (gives_logits && of_links), adjust);
  const Model& model = applied.model();
  PredictionColumns columns;
  ranks.together([&] { columns = task_of(model).columns(model, form); });
  const Inferred inferred = applied.infer(gives_logits || columns.numbers > 0);
  const Outputs outputs = applied.placed().outputs_of(inferred);

  const OutputRows nodes = node_rows(applied.graph(), form);
  const OutputRows examples =
      model.architecture.decoder
          ? pair_rows(applied.graph(), pairs, form)
          : node_rows(applied.graph(), form,
                      model.example_types.empty() ? "" : model.example_types[0]);
  if (!top) write_predictions(ranks, table.sink(), examples, columns, outputs);
  const Count written =
      top ? write_best_targets(table.sink(), applied.graph(), outputs, *top, form) : examples.total;
  const auto write = [&](const RootOutput& output, bool of_nodes) {
    write_matrix(ranks, output.sink(), ranks.root_decides(output.is_table()),
                 of_nodes ? nodes : examples, of_nodes ? outputs.embeddings : outputs.logits,
                 of_nodes ? prefixed("embedding_", numbered_names(outputs.width))
                          : prefixed("logit_", model.class_names),
                 form);
  };
  if (gives_logits) write(logits, of_links);
  if (gives_embeddings) write(embeddings, true);
  ranks.on_root([&] {
    std::vector files{embeddings.close(), logits.close(), table.close()};
    std::erase(files, nullptr);
    if (!files.empty()) files.back()->commit({files.begin(), files.end() - 1});
  });
  return written;
}

}  // namespace halognn
