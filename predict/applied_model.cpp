#include "predict/applied_model.h"

#include <cmath>

#include "base/error.h"
#include "model/inputs/compatibility.h"
#include "model/weight_distribution.h"
#include "train/load_shard.h"
#include "train/run_folder.h"

namespace halognn {

Model read_fitting_model(const ApplyOptions& options, Count rank_count, const Notify& notify) {
  Model model = read_model_of(options.run);
  require_fitting_data(model, peek_summary(options.source, rank_count), options.source,
                       options.other_edges, notify);
  return model;
}

AppliedModel::AppliedModel(Communicator& ranks, Model model, const ApplyOptions& options,
                           const std::filesystem::path& scratch_parent, const Notify& notify,
                           bool gives_embeddings,
                           const std::function<void(const Model&, Shard&)>& adjust)
    : ranks_(ranks),
      model_(std::move(model)),
      gives_embeddings_(gives_embeddings),
      compute_(start_compute(ranks, options.compute, notify)) {
  share_description(ranks, model_);
  std::optional<ScratchFolder> scratch;
  ranks.on_root([&] {
    if (ranks.size() > 1 && !std::filesystem::is_directory(options.source))
      scratch.emplace(scratch_parent);
  });
  Shard shard = load_shard(ranks, options.source, scratch ? scratch->path() / "parts" : "",
                           EarlierParts::keep, VertexOrder::as_given, notify);
  scratch.reset();
  meet_data(ranks, model_, shard, notify);
  adjust(model_, shard);
  graph_.emplace(*compute_.device, ranks, std::move(shard), use_by(model_.architecture));
  placed_.emplace(
      *graph_, model_.architecture,
      ModelUse{.gives_embeddings = gives_embeddings, .target_scaling = model_.target_scaling});
  placed_->runner().set_weights(scatter_weights(ranks, model_.architecture, graph_->dataset_rows(),
                                                std::move(model_.weights)));
}

Inferred AppliedModel::infer(bool gives_logits) {
  Inferred result =
      placed_->infer({.gives_logits = gives_logits, .gives_embeddings = gives_embeddings_});
  ranks_.together([&] {
    const LocalGraph& graph = graph_->local();
    std::optional<Count> vertex = result.first_overflow();
    if (vertex && model_.architecture.decoder) vertex = graph.pairs.sources[*vertex];
    const std::vector<float>& rows = result.embeddings;
    if (const auto found = std::ranges::find_if(rows, [](float at) { return !std::isfinite(at); });
        found != rows.end())
      vertex = (found - rows.begin()) / placed_->outputs_of(result).width;
    if (!vertex) return;
    throw InputError(
        "the output for node {} is not finite; check that the features are on the scale of the "
        "training data, and that training did not diverge",
        quote(graph.id_of(*vertex)));
  });
  return result;
}

}  // namespace halognn
