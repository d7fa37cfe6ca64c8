#include "train/sharded_model.h"

#include "base/byte_size.h"
#include "base/error.h"
#include "comm/mpi/host_share.h"
#include "model/inputs/edge_use.h"
#include "model/local_weights.h"
#include "model/stages.h"

namespace halognn {
namespace {

std::vector<bool> training_vertices(const NodeData& nodes) {
  std::vector<bool> flags(nodes.size());
  for (Count row = 0; row < nodes.size(); ++row) flags[row] = nodes.is_in(Split::train, row);
  return flags;
}

// A lower bound on what the model adds to the graph and its features.
double least_bytes(const Device& device, const Architecture& architecture, const GraphNeeds& needs,
                   const ShardTopology& topology, const ExchangeOptions& exchange) {
  constexpr double copies_of_weights = 6;  // With gradients, two moments, and two on the host.
  constexpr double plan_bytes_per_row = 48;
  const Count rows = topology.owned();
  // A type of edge has rows only for the vertices that it touches.
  const auto summed_rows = [&](const GraphNeeds& of) {
    return static_cast<double>(std::min(rows * std::ssize(of.sums), rows + topology.edges.size()));
  };
  double bytes = plan_bytes_per_row * summed_rows(needs);
  for (const Parameter& parameter : local_parameters(architecture, rows))
    bytes += copies_of_weights * sizeof(float) * static_cast<double>(parameter.size());
  for (Count layer = 0; layer < architecture.depth(); ++layer) {
    LayerShape shape = architecture.shape_of(layer);
    if (shape.first) shape.inputs = local_features(architecture, rows);
    const Count matrices =
        1 + (shape.last ? 0 : finishing_stages(shape.spec)) + (shape.spec.residual ? 1 : 0);
    // Delayed exchange keeps a correction for each sum.
    const bool delays =
        exchange.mode == ExchangeMode::delayed && (!shape.last || exchange.delay_output);
    const double corrections = delays ? summed_rows(needs_of(shape)) : 0;
    const double entries =
        static_cast<double>(rows * matrices) * static_cast<double>(shape.outputs) +
        corrections * static_cast<double>(std::min(shape.inputs, shape.outputs));
    bytes += entries * static_cast<double>(entry_bytes(device.precision())) +
             sizeof(float) *
                 find_layer_type(shape.spec.type).other_floats(shape, rows, topology.edges.size());
  }
  return bytes;
}

// Collective. Checks that there is room for the buffers so far, which may be untouched, and
// `bytes`.
void require_room(Communicator& ranks, const Device& device, const Architecture& architecture,
                  Count nodes, double bytes) {
  constexpr const char* remedy = "lower --hidden or --layers, or use more machines";
  Count widest = 0;
  for (Count layer = 0; layer < architecture.depth(); ++layer)
    widest = std::max(widest, architecture.outputs_of(layer));
  const std::string what =
      fmt::format("{} layers of width {} on {} nodes", architecture.depth(), widest, nodes);
  require_host_memory(ranks, device.is_host() ? bytes : 0, what, remedy);
  ranks.together([&] {
    if (bytes <= device.available_bytes()) return;
    throw InputError("{} need over {}, and {} is available; {}", what, format_bytes(bytes),
                     format_bytes(device.available_bytes()), remedy);
  });
}

}  // namespace

ShardedModel::ShardedModel(Device& device, Communicator& ranks, Shard shard,
                           const Architecture& architecture,
                           const std::optional<Regularisation>& training,
                           const ExchangeOptions& exchange)
    : device_(device),
      dataset_(std::move(shard.header.dataset)),
      partition_fingerprint_(shard.header.partition_fingerprint),
      nodes_(std::move(shard.nodes)),
      dataset_rows_(shard.topology.dataset_rows) {
  const GraphNeeds needs = needs_of(architecture);
  ranks.together([&] {
    if (architecture.feature_weights) weigh_by_feature(shard.topology);
    require_usable_edges(architecture, shard.topology);
    if (device.precision() != Precision::fp32 && !needs.walks.empty())
      throw InputError(
          "attention, maxima and edge layers take only float32; leave out --precision mixed");
  });
  require_room(ranks, device, architecture, shard.topology.owned(),
               least_bytes(device, architecture, needs, shard.topology,
                           ranks.size() > 1 ? exchange : ExchangeOptions{}));
  GraphPlan plan =
      plan_graph(ranks, std::move(shard.topology), needs, training_vertices(nodes_), exchange.mode);
  ranks.together([&] {
    graph_.emplace(device, ranks, std::move(plan), exchange,
                   derive_key(training ? training->seed : 0, SeedUse::wire_rounding),
                   training.has_value());
    network_.emplace(device, *graph_, architecture, std::exchange(nodes_.features, {}),
                     dataset_rows_, training);
    device.wait();
  });
  require_room(ranks, device, architecture, nodes_.size(), 0);
  network_->prepare();
  ranks.together([&] {
    network_->add_later_layers();
    classes_ = device.integers(std::vector<std::int64_t>(nodes_.size()));
    probabilities_ = device.floats(std::vector<float>(nodes_.size()));
    device.wait();
  });
  require_room(ranks, device, architecture, nodes_.size(), 0);
}

std::vector<float> ShardedModel::download(MatrixId matrix, Count columns) const {
  std::vector<float> values(nodes_.size() * columns);
  device_.download(matrix, values);
  return values;
}

Classification ShardedModel::classify(bool fits_statistics) {
  network_->forward({.fits_statistics = fits_statistics});
  device_.submit(op::Classify{network_->logits(), classes_, probabilities_});
  Classification result{std::vector<std::int64_t>(nodes_.size()),
                        std::vector<float>(nodes_.size())};
  device_.download(classes_, result.classes);
  device_.download(FloatRange{probabilities_, 0, nodes_.size()}, result.probabilities);
  return result;
}

}  // namespace halognn
