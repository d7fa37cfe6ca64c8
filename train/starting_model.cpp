#include "train/starting_model.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "model/files/weight_file.h"
#include "model/inputs/compatibility.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

// Says what the data is like. A run that goes on from a model does so too.
void describe_data(const TrainOptions& options, const DatasetSummary& dataset, Model& model) {
  if (dataset.profile) model.undirected = dataset.profile->one_way == 0;
  model.weighted = dataset.weighted;
  model.import_flags = dataset.import_flags;
  model.metric =
      options.metric.empty() ? task_of(dataset).default_metric(dataset).name : options.metric;
}

Model unfitted_model(const TrainOptions& options, const DatasetSummary& dataset, bool fresh) {
  Architecture architecture = options.architecture;
  if (!options.decoder.empty()) architecture.decoder.kind = decoder_named(options.decoder);
  Model model{.architecture = fitted_architecture(architecture, dataset, options.source, fresh),
              .class_names = dataset.class_names,
              .multi_label = dataset.multi_label,
              .edge_type_names = dataset.edge_type_names,
              .edge_feature_names = dataset.edge_feature_names.names,
              .task = dataset.task.kind,
              .example_types = example_types_of(dataset)};
  describe_data(options, dataset, model);
  const bool is_automatic = options.normalise == Normalise::automatic;
  if (!learned_types(model.architecture).empty()) model.dataset_fingerprint = dataset.fingerprint;
  if (!model.architecture.learned_rows) {
    model.feature_names = dataset.feature_names.names;
    model.scaling.kind = is_automatic && !fresh ? Normalise::none : options.normalise;
  }
  for (const NodeType& type : dataset.node_types)
    model.type_inputs.push_back({{}, {type.features > 0 ? model.scaling.kind : Normalise::none}});
  const bool is_quantile = options.normalise == Normalise::quantile;
  if ((fresh || is_quantile) && options.normalise != Normalise::none &&
      reads_edge_features(model.architecture) && !model.architecture.feature_weights)
    model.edge_scaling.kind = is_quantile ? Normalise::quantile : Normalise::automatic;
  return model;
}

Model adopted_model(TensorFile file, const TrainOptions& options, const DatasetSummary& dataset) {
  Model model = unfitted_model(options, dataset, false);
  model.weights = weights_in(std::move(file.tensors), model.architecture, options.initial_weights);
  if (options.layer_norm_mode.empty() &&
      std::ranges::count(model.architecture.layers, Norm::layer, &LayerSpec::norm) > 0) {
    throw InputError(
        "{} does not say its layer norm's mode, and PyG's default takes the whole graph, where "
        "halognn takes each node; if it was trained with mode=\"node\", pass --layer-norm-mode "
        "node",
        options.initial_weights.string());
  }
  return model;
}

// Only the rates of dropout and of shown labels may change, since any other setting changes what
// the weights mean.
void take_dropout(const TrainOptions& options, Model& model) {
  const auto refuse = [&](const std::string& flag, const std::string& then,
                          const std::string& now) {
    throw InputError(
        "{} was trained with {} {}, and this run has {}; leave the flag out, or train afresh",
        options.initial_weights.string(), flag, then, now);
  };
  std::vector<LayerSpec>& layers = model.architecture.layers;
  Additions& additions = model.architecture.additions;
  Additions asked = options.architecture.additions;
  if (additions.label_input > 0 && asked.label_input > 0) additions.label_input = asked.label_input;
  const Settings given = asked.settings();
  for (const Setting& setting : additions.settings()) {
    const std::string text = find_setting(given, setting.key)->field.text();
    if (text != setting.field.text()) refuse("--" + setting.key, setting.field.text(), text);
  }
  if (model.architecture.depth() != options.architecture.depth())
    refuse("--layers", fmt::to_string(model.architecture.stack().size()),
           fmt::to_string(options.architecture.stack().size()));
  const Decoder& decoder = model.architecture.decoder;
  if (decoder && options.decoder != decoder.name())
    refuse("--decoder", decoder.name(), options.decoder);
  if (const Count width = options.architecture.type_width;
      width > 0 && width != model.architecture.type_width)
    refuse("--hidden", fmt::to_string(model.architecture.type_width), fmt::to_string(width));
  for (std::size_t at = 0; at < layers.size(); ++at) {
    const LayerSpec& wanted = options.architecture.layers[at];
    layers[at].dropout = wanted.dropout;
    layers[at].attention_dropout = wanted.attention_dropout;
    const nlohmann::ordered_json then = settings_of(layers[at]);
    const nlohmann::ordered_json now = settings_of(wanted);
    for (const auto& [key, value] : then.items()) {
      if (const auto other = now.value(key, nlohmann::ordered_json());
          value != other &&
          (uses_setting(wanted, at + 1 == layers.size(), key) || (key == "width" && decoder)))
        refuse("--" + key_for_all_layers(key), value.dump(), other.dump());
    }
  }
  const Normalise kind =
      model.edge_scaling.kind == Normalise::quantile ? Normalise::quantile : model.scaling.kind;
  if (options.normalise != Normalise::automatic && options.normalise != kind)
    refuse("--normalize", name_of(kind), name_of(options.normalise));
}

void require_known_classes(const Model& model, const DatasetSummary& dataset,
                           const TrainOptions& options) {
  require_same_task(model, dataset, options.source);
  if (model.task != dataset.task.kind || model.has_edge_labels() != dataset.task.edge_labels)
    throw InputError(
        "{} has no examples of what the model in {} predicts; import it with --for-model",
        options.source.string(), options.initial_weights.string());
  if (model.task != TaskKind::classes) return;
  const std::set<std::string> known(model.class_names.begin(), model.class_names.end());
  for (const std::string& name : dataset.class_names) {
    if (known.contains(name)) continue;
    throw InputError(
        "{} has the class {}, for which {} has no output; import it with --unlabelled for that "
        "class, or train afresh",
        options.source.string(), quote(name), options.initial_weights.string());
  }
}

void fit_outputs(Architecture& architecture, const DatasetSummary& dataset,
                 const std::string& source) {
  const TaskFacts& task = dataset.task;
  const bool of_links = task.kind == TaskKind::links;
  if (dataset.classes() == 0 && !of_links) {
    throw InputError(
        "{} has no classes or targets; import it with labels, and a split of its own or --split "
        "0.6,0.2,0.2, or with --task links",
        source);
  }
  Decoder& decoder = architecture.decoder;
  if (decoder && !task.has_pairs())
    throw InputError("--decoder scores pairs, and the examples of {} are nodes; leave it out",
                     source);
  if (task.edge_labels && decoder.kind != Decoder::Kind::mlp)
    throw InputError("{} has edge labels, which need --decoder mlp; leave the flag out", source);
  if (task.has_pairs()) {
    decoder = {decoder.kind, of_links, !task.two_way, of_links ? 1 : dataset.classes(),
               dataset.pair_features()};
    return;
  }
  Count& last_width = architecture.layers.back().width;
  if (last_width != 0 && last_width != dataset.classes()) {
    throw InputError(
        "the last layer's width is {}, but {} has {} {}; leave that width out, or list one more "
        "layer",
        last_width, source, dataset.classes(),
        task.kind == TaskKind::classes ? "classes" : "target(s)");
  }
  last_width = dataset.classes();
}

}  // namespace

Architecture fitted_architecture(Architecture architecture, const DatasetSummary& dataset,
                                 const std::filesystem::path& source, bool fresh) {
  architecture.node_types = dataset.node_types;
  architecture.learned_rows =
      !architecture.is_typed() && (dataset.features == 0 || (fresh && dataset.constant_features));
  fit_outputs(architecture, dataset, source);
  if (architecture.is_typed() && architecture.type_width == 0)
    architecture.type_width = architecture.outputs_of(0);
  architecture.features = architecture.learned_rows ? dataset.nodes : dataset.features;
  architecture.edge_types = std::ssize(dataset.edge_type_names);
  architecture.edge_features = dataset.edge_features;
  const Program program = program_of(architecture);
  if (learned_row_count(architecture) > max_learned_rows ||
      (architecture.learned_rows && !program.takes_sparse_features())) {
    throw InputError(
        "{} has no node features{}, and rows cannot be learnt for {}; import it with features, or "
        "with --random-features 128",
        source.string(), dataset.features > 0 ? " but constant ones" : "",
        program.takes_sparse_features()
            ? "so many nodes"
            : "a first layer that takes a max or min, or a formula that gives h0 to anything but "
              "linear, sum, mean and gcn");
  }
  const GraphNeeds needs = needs_of(program);
  architecture.feature_weights = fresh && !dataset.weighted && dataset.edge_features == 1 &&
                                 !needs.edge_features && !dataset.task.edge_labels &&
                                 std::ranges::any_of(needs.sums, &SumRule::weighted);
  architecture.weighted_sums = fresh && (dataset.weighted || architecture.feature_weights);
  return architecture;
}

StartingModel starting_model(const TrainOptions& options, const DatasetSummary& dataset,
                             const Notify& notify) {
  if (options.initial_weights.empty()) return {unfitted_model(options, dataset, true)};
  const std::filesystem::path path = model_path(options.initial_weights);
  TensorFile file = read_safetensors(path);
  if (!has_description(file)) return {adopted_model(std::move(file), options, dataset)};
  Model model = model_in(std::move(file), path);
  take_dropout(options, model);
  require_fitting_data(model, dataset, options.source, options.other_edges, notify);
  require_known_classes(model, dataset, options);
  describe_data(options, dataset, model);
  return {std::move(model), true};
}

Model model_of_first_checkpoints(const TrainOptions& options, const DatasetSummary& dataset) {
  Model model = unfitted_model(options, dataset, false);
  if (options.metric.empty()) model.metric = dataset.multi_label ? "f1-micro" : "accuracy";
  return model;
}

}  // namespace halognn
