#include "predict/applied_model.h"

#include <cmath>

#include "base/error.h"
#include "model/inputs/compatibility.h"
#include "model/weight_distribution.h"
#include "train/load_shard.h"
#include "train/run_folder.h"

namespace halognn {

Model read_fitting_model(const ApplyOptions& options, Count rank_count, const Notify& notify) {
  Model model = read_model(model_path(options.run));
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
  if (adjust) adjust(model_, shard);
  graph_.emplace(*compute_.device, ranks, std::move(shard), use_by(model_.architecture));
  placed_.emplace(*graph_, model_.architecture, ModelUse{.gives_embeddings = gives_embeddings});
  placed_->runner().set_weights(scatter_weights(ranks, model_.architecture, graph_->dataset_rows(),
                                                std::move(model_.weights)));
}

Classification AppliedModel::classify(bool gives_logits) {
  Classification result = placed_->classify({gives_logits});
  ranks_.together([&] {
    const std::vector<float>& all = result.probabilities;
    const Count vertex =
        std::ranges::find_if(all, [](float value) { return std::isnan(value); }) - all.begin();
    if (vertex == std::ssize(all)) return;
    throw InputError(
        "the output for node {} is not finite; check that the features are on the scale of the "
        "training data, and that training did not diverge",
        quote(graph_->id_of(vertex)));
  });
  return result;
}

}  // namespace halognn
