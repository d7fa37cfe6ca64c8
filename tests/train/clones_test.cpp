// --exchange distgnn against Algorithm 4 of Md et al. (2021), written with dense matrices.
#include "train/clones.h"

#include <map>

#include "model/local_weights.h"
#include "tests/support/dense_model.h"
#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"
#include "tests/support/stacks.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

// Every part's clones, as the nodes of one graph in which no edge joins two parts.
struct AllClones {
  std::vector<GlobalId> vertices;
  WholeDataset dataset;

  AllClones(const WholeDataset& whole, const Assignment& assignment) {
    std::map<std::pair<GlobalId, PartId>, GlobalId> numbers;
    const auto clone_of = [&](GlobalId vertex, PartId part) {
      const auto [found, is_new] = numbers.try_emplace({vertex, part}, std::ssize(vertices));
      if (is_new) vertices.push_back(vertex);
      return found->second;
    };
    for (GlobalId vertex = 0; vertex < whole.graph.rows(); ++vertex)
      clone_of(vertex, assignment.owners[vertex]);
    std::vector<Edge> edges;
    auto home = assignment.edge_homes.begin();
    whole.graph.for_each([&](GlobalId to, GlobalId from) {
      edges.emplace_back(clone_of(from, *home), clone_of(to, *home));
      ++home;
    });
    dataset = {graph_of(std::ssize(vertices), edges), whole.nodes.select(vertices),
               whole.class_names};
  }
};

class PapersModel final : public DenseModel {
 public:
  PapersModel(const AllClones& clones, const Architecture& architecture, Count delay)
      : DenseModel(clones.dataset, architecture, {}),
        clones_(clones),
        delay_(delay),
        own_weight_(architecture.layers[0].type == "sage-gcn" ? 1 : 0),
        edges_{adjacency().rows, adjacency().rows} {
    clones.dataset.graph.for_each([&](GlobalId to, GlobalId from) { ++edges_(to, from); });
  }

 private:
  // A message is a row of sums, and then the degree. A vertex's root is the clone with its own
  // number.
  DenseTable aggregate(Count layer, Count epoch, const DenseTable& values) override {
    const Count degree = values.columns;
    DenseTable inputs{values.rows, degree + 1};
    for (Count row = 0; row < values.rows; ++row) {
      for (Count at = 0; at <= degree; ++at) inputs(row, at) = at == degree ? 1 : values(row, at);
    }
    DenseTable sums = sent_[{layer, epoch}] = edges_ * inputs;
    for (Count clone = 0; clone < sums.rows; ++clone) {
      const GlobalId root = clones_.vertices[clone];
      if (clone == root || root % delay_ != (epoch - 1) % delay_) continue;
      for (Count at = 0; at <= degree && epoch > delay_; ++at)
        sums(root, at) += sent_[{layer, epoch - delay_}](clone, at);
      for (Count at = 0; at <= degree && epoch > 2 * delay_; ++at)
        sums(clone, at) = totals_[{layer, epoch - delay_}](root, at);
    }
    totals_[{layer, epoch}] = sums;
    DenseTable& scale = scales_[layer] = {values.rows, values.rows};
    DenseTable means{values.rows, values.columns};
    for (Count row = 0; row < values.rows; ++row) {
      const double divisor = sums(row, degree) + own_weight_;
      scale(row, row) = divisor > 0 ? 1 / divisor : 0;
      for (Count at = 0; at < degree; ++at)
        means(row, at) = sums(row, at) + own_weight_ * values(row, at);
    }
    return scale * means;
  }

  DenseTable aggregate_back(Count layer, Count /*epoch*/, const DenseTable& gradient) override {
    DenseTable local = edges_;
    for (Count row = 0; row < local.rows; ++row) local(row, row) += own_weight_;
    return transpose(local) * (scales_[layer] * gradient);
  }

  const AllClones& clones_;
  Count delay_;
  double own_weight_;
  DenseTable edges_;
  std::map<std::pair<Count, Count>, DenseTable> sent_;
  std::map<std::pair<Count, Count>, DenseTable> totals_;
  std::map<Count, DenseTable> scales_;
};

void expect_like_the_paper(const Graph& graph, const std::string& method, const std::string& type,
                           Count delay) {
  // The first layer narrows and the second widens, so the sum comes on each side of a product.
  const Architecture architecture = stack_of(type, 3, 4, 6, 5, 0);
  WholeDataset dataset = dataset_on(graph, 6, 5, true, 1);
  const Assignment assignment = assignment_by(method, graph, world().size());
  const AllClones clones(dataset, assignment);
  PapersModel paper(clones, architecture, delay);
  if (delay % 2 == 0)
    dataset.nodes.features = densified(std::get<SparseMatrix>(dataset.nodes.features));
  const auto device = rank_device();
  TestRun run(
      *device, world(), shard_of_clones(world(), shard_of(dataset, assignment, world().rank())),
      architecture,
      {.optimiser = {0.05}, .exchange = {ExchangeMode::distgnn, delay}, .evaluates = false});
  run.set_weights(initial_weights(architecture, 7));
  for (Count epoch = 1; epoch <= 3 * delay + 1; ++epoch) {
    const double loss = run.find_gradients(epoch);
    if (world().is_root()) {
      const DenseResult expected = paper.run_epoch(run.weights(), epoch);
      EXPECT_NEAR(loss, expected.loss, 1e-5 * std::max(expected.loss, 1.0)) << "epoch " << epoch;
      EXPECT_TRUE(expected.on_a_kink || relative_error(run.gradients(), expected.gradients) < 1e-4)
          << "epoch " << epoch;
    }
    run.step(epoch);
    run.spoil_slots();
  }
}

TEST(PapersExchange, FollowsItsAlgorithm) {
  Count turn = 0;
  for (const auto& [name, graph] : awkward_graphs()) {
    for (const std::string method : {"libra", "random"}) {
      SCOPED_TRACE(testing::Message() << name << ", " << method);
      expect_like_the_paper(graph, method, turn % 4 < 3 ? "sage-gcn" : "sage", 1 + turn % 3);
      ++turn;
    }
  }
  expect_like_the_paper(tangled_graph(60, 300, 2), "cover", "sage-gcn", 2);
}

}  // namespace
}  // namespace halognn
