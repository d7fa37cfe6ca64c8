#include "train/settled_model.h"

#include "comm/mpi/host_share.h"
#include "model/inputs/compatibility.h"
#include "model/inputs/feature_statistics.h"
#include "model/inputs/node_keys.h"
#include "train/snapshot.h"

namespace halognn {

std::optional<Shard> settle_model(Communicator& ranks, StartingModel& start, Shard& shard,
                                  const TrainOptions& options, const Notify& notify) {
  Model& model = start.model;
  share_description(ranks, model);
  const bool learns = options.schedule.epochs > 0;
  std::optional<Shard> snapshot;
  const auto take_snapshot = [&] {
    require_host_memory(ranks, snapshot_bytes(shard), "the graph that training sees",
                        "use more machines");
    snapshot = training_snapshot(ranks, shard);
  };
  if (ranks.root_decides(start.is_fitted)) {
    meet_data(ranks, model, shard, notify);
    match_classes(model, shard);
    if (const Count moved = reclaim_trained_nodes(ranks, model, shard); moved > 0)
      notify(fmt::format(
          "{} held-out node(s) are training nodes, since the model has learnt from them", moved));
    if (options.inductive && learns) take_snapshot();
  } else if (options.inductive && learns) {
    take_snapshot();
    if (ranks.root_decides(model.weights.empty()))
      forget_absent_categories(ranks, *snapshot, model);
    fit_inputs(ranks, *snapshot, model);
    ranks.together([&] { prepare_inputs(model, shard); });
  } else {
    fit_inputs(ranks, shard, model);
  }
  record_nodes(ranks, shard, learns, model);
  if (!snapshot) return snapshot;
  std::array seen{snapshot->nodes.size(), snapshot->topology.edges.size()};
  ranks.sum(seen);
  notify(fmt::format("training is inductive, and sees {} of {} nodes and {} of {} edges", seen[0],
                     shard.header.dataset.nodes, seen[1], shard.header.dataset.edges));
  if (seen[0] < shard.header.dataset.nodes && !options.initial_weights.empty() &&
      !learned_types(model.architecture).empty())
    notify("any learned rows of the other nodes become zeros; --inductive=false keeps them");
  return snapshot;
}

}  // namespace halognn
