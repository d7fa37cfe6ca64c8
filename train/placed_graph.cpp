#include "train/placed_graph.h"

#include <cmath>
#include <stdexcept>

#include "comm/halo/peer_values.h"
#include "comm/mpi/host_share.h"
#include "comm/pairs/pair_plan.h"
#include "device/buffer_bytes.h"
#include "model/inputs/edge_use.h"

namespace halognn {
namespace {

// Collective. The rows of node::Input::Kind::degrees.
std::vector<float> degree_rows(Communicator& ranks, const ShardTopology& topology) {
  VertexValues outgoing(topology.owned());
  VertexValues of_copies(topology.copies.held());
  const auto ends = EdgeBlocks::ends(outgoing, of_copies, of_copies);
  for (std::size_t block = 0; block < ends.size(); ++block) {
    for (const LocalId source : topology.edges.all()[block]->entries)
      ++(*ends[block].first)[source];
  }
  auto vertex = topology.copies.lent.entries.begin();
  for (const double count : to_owners(ranks, topology.copies, std::move(of_copies)))
    outgoing[*vertex++] += count;
  std::vector<float> rows;
  for (LocalId row = 0; row < topology.owned(); ++row) {
    rows.push_back(static_cast<float>(std::log1p(topology.in_degrees[row])));
    rows.push_back(static_cast<float>(std::log1p(outgoing[row])));
  }
  return rows;
}

}  // namespace

PlacedGraph::PlacedGraph(Device& device, Communicator& ranks, Shard shard, const Use& use)
    : use_(use),
      header_(std::move(shard.header)),
      topology_(std::move(shard.topology)),
      features_(std::exchange(shard.nodes.features, {})),
      local_{topology_->dataset_rows, std::move(shard.nodes)},
      routes_(device, ranks) {
  if (use.knows_links) local_.links = known_links_of(ranks, dataset(), *topology_);
  ranks.together([&] {
    local_.pairs = in_block_order(std::exchange(shard.pairs, {}), ranks.rank(), nodes().size());
    if (use.feature_weights) weigh_by_feature(*topology_);
    for (auto& [vertices, features] : shard.by_type) {
      routes_.add_node_type(vertices);
      type_features_.push_back(std::move(features));
    }
    std::vector<LocalId> trained;
    std::vector<LocalId> scored;
    for (LocalId row = 0; row < nodes().size(); ++row) {
      if (nodes().is_in(Split::train, row)) trained.push_back(row);
      if (nodes().is_in(Split::valid, row) || nodes().is_in(Split::test, row))
        scored.push_back(row);
    }
    // An evaluation also shows whether the outputs are finite, so it needs some rows.
    if (dataset().valid + dataset().test == 0) scored = trained;
    routes_.demand().set_goal(Goal::loss, std::move(trained), nodes().size());
    routes_.demand().set_goal(Goal::scores, std::move(scored), nodes().size());
  });
}

DistributedGraph& PlacedGraph::routes_for(const Architecture& architecture, const RouteUse& use) {
  if (!topology_ || architecture.feature_weights != use_.feature_weights ||
      (use.trains && !use_.trains) || (use.approximates && !use_.approximates) ||
      (use.hides_links && !use_.hides_links))
    throw std::logic_error("the graph was placed for another use");
  const GraphNeeds needs = needs_of(architecture);
  ranks().together([&] { require_usable_edges(architecture, *topology_); });
  if (architecture.additions.degree_input && !degrees_.id()) {
    std::vector<float> rows = degree_rows(ranks(), *topology_);
    ranks().together([&] { degrees_ = device().dense_matrix(nodes().size(), 2, std::move(rows)); });
  }
  const GraphNeeds lacking = routes_.lacking(needs);
  // A type of edge has rows only for the vertices that it touches.
  constexpr double route_bytes_a_row = 48;
  const Count rows =
      std::min(nodes().size() * std::ssize(lacking.sums), nodes().size() + topology_->edges.size());
  require_host_memory(ranks(), route_bytes_a_row * static_cast<double>(rows), "the graph's routes",
                      "use more machines");
  GraphPlan plan = plan_graph(
      ranks(), use_.more_runs ? ShardTopology(*topology_) : std::move(*topology_), lacking, use_);
  if (!use_.more_runs) topology_.reset();
  ranks().together([&] { routes_.add(std::move(plan), use_.trains); });
  return routes_;
}

double PlacedGraph::bytes_of_features() const {
  const auto host_bytes = [&](const Features& own) -> Count {
    const auto* dense = std::get_if<DenseMatrix>(&own);
    return dense != nullptr && device().is_host() ? buffer_bytes(dense->values) : 0;
  };
  Count on_host = host_bytes(features_);
  for (const Features& own : type_features_) on_host += host_bytes(own);
  const Count placed = std::ssize(first_sums_) + (dense_features_.id() ? 1 : 0);
  return static_cast<double>(
      on_host + placed * matrix_bytes(nodes().size(), width_of(features_), device().precision()));
}

Matrix PlacedGraph::identity_matrix(Count rows) const {
  SparseMatrix identity{std::max<Count>(rows, 1), std::vector<Count>(rows + 1),
                        std::vector<std::int32_t>(rows), std::vector<float>(rows, 1)};
  std::iota(identity.offsets.begin(), identity.offsets.end(), 0);
  std::iota(identity.indices.begin(), identity.indices.end(), 0);
  return device().sparse_matrix(std::move(identity));
}

Matrix PlacedGraph::features_of_type(Count type) {
  const Count rows = routes_.rows_of_type(type).size;
  const Count width = width_of(type_features_[type]);
  if (width == 0) return identity_matrix(rows);
  Features own = use_.more_runs ? Features(type_features_[type]) : std::move(type_features_[type]);
  if (auto* sparse = std::get_if<SparseMatrix>(&own))
    return device().sparse_matrix(std::move(*sparse));
  return device().dense_matrix(rows, width, std::move(std::get<DenseMatrix>(own).values));
}

Matrix PlacedGraph::features(bool sparse, bool asks_again) {
  if (sparse) {
    auto& own = std::get<SparseMatrix>(features_);
    return device().sparse_matrix(asks_again || use_.more_runs ? SparseMatrix(own)
                                                               : std::move(own));
  }
  if (dense_features_.id()) return dense_features_;
  const Count width = width_of(features_);
  const auto* own = std::get_if<SparseMatrix>(&features_);
  Matrix matrix = device().dense_matrix(
      nodes().size(), width,
      own != nullptr ? densified(*own).values : std::move(std::get<DenseMatrix>(features_).values));
  if (own == nullptr || !use_.more_runs) features_ = DenseMatrix{width};
  if (use_.more_runs) dense_features_ = matrix;
  return matrix;
}

}  // namespace halognn
