// The approximate modes against their formulas in comm/halo, written with dense matrices.
#include <mpi.h>

#include <thread>

#include "model/local_weights.h"
#include "tests/support/dense_model.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/mpi_test.h"
#include "tests/support/stacks.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

// 2 if an edge lives with neither of its ends' owners.
Count rounds_of(const Graph& graph, const Assignment& assignment) {
  Count rounds = 1;
  auto home = assignment.edge_homes.begin();
  graph.for_each([&](GlobalId to, GlobalId from) {
    if (*home != assignment.owners[to] && *home != assignment.owners[from]) rounds = 2;
    ++home;
  });
  return rounds;
}

class ApproximateModel final : public DenseModel {
 public:
  ApproximateModel(const WholeDataset& dataset, const Architecture& architecture,
                   const Regularisation& regularisation, const Assignment& assignment,
                   const ExchangeOptions& options)
      : DenseModel(dataset, architecture, regularisation),
        options_(options),
        last_layer_(architecture.depth() - 1),
        lag_(rounds_of(dataset.graph, assignment)),
        local_(adjacency()),
        rest_(adjacency()) {
    for (Count row = 0; row < local_.rows; ++row) {
      double whole = 0;
      double interior = 0;
      for (Count column = 0; column < local_.columns; ++column) {
        whole += local_(row, column);
        if (assignment.owners[row] != assignment.owners[column]) local_(row, column) = 0;
        interior += local_(row, column);
      }
      for (Count column = 0; column < local_.columns && interior > 0; ++column) {
        local_(row, column) *= whole / interior;
        rest_(row, column) -= local_(row, column);
      }
    }
  }

 private:
  [[nodiscard]] bool is_exact(Count layer, Count epoch) const {
    return options_.mode == ExchangeMode::delayed &&
           (epoch == 1 || (layer == last_layer_ && !options_.delay_output));
  }

  // Rebuilds C from every epoch's correction, oldest first.
  DenseTable aggregate(Count layer, Count epoch, const DenseTable& values) override {
    corrections_[{layer, epoch}] = rest_ * values;
    if (is_exact(layer, epoch)) return adjacency() * values;
    if (options_.mode == ExchangeMode::none) return local_ * values;
    DenseTable correction = corrections_[{layer, 1}];
    for (Count sent = 2; sent + lag_ <= epoch; ++sent) {
      const Count slice = sent % options_.delay;
      for (Count column = slice * values.columns / options_.delay;
           column < (slice + 1) * values.columns / options_.delay; ++column) {
        for (Count row = 0; row < values.rows; ++row)
          correction(row, column) = corrections_[{layer, sent}](row, column);
      }
    }
    return local_ * values + correction;
  }

  DenseTable aggregate_back(Count layer, Count epoch, const DenseTable& gradient) override {
    return transpose(is_exact(layer, epoch) ? adjacency() : local_) * gradient;
  }

  ExchangeOptions options_;
  Count last_layer_;
  Count lag_;
  DenseTable local_;
  DenseTable rest_;
  std::map<std::pair<Count, Count>, DenseTable> corrections_;
};

struct Job {
  WholeDataset dataset;
  Assignment assignment;
  Architecture architecture;
  Regularisation regularisation{0, 1};

  Job(const Graph& graph, const std::string& method, const Architecture& shape, bool sparse)
      : dataset(dataset_on(graph, shape.features, shape.outputs(), sparse, 1)),
        assignment(assignment_by(method, graph, world().size())),
        architecture(shape) {}

  // Calls inspect(run, epoch, loss) before each step, and returns the last weights.
  template <class Inspect>
  [[nodiscard]] std::vector<float> train(const ExchangeOptions& options, Count epochs,
                                         Inspect inspect) const {
    const auto device = rank_device();
    TestRun run(*device, world(), shard_of(dataset, assignment, world().rank()), architecture,
                {regularisation, {0.05}, options});
    run.set_weights(initial_weights(architecture, 7));
    for (Count epoch = 1; epoch <= epochs; ++epoch) {
      inspect(run, epoch, run.find_gradients(epoch));
      run.step(epoch);
      run.spoil_slots();
    }
    return run.weights();
  }

  void expect_like_formula(const ExchangeOptions& options, Count epochs) const {
    ApproximateModel formula(dataset, architecture, regularisation, assignment, options);
    std::ignore = train(options, epochs, [&](TestRun& run, Count epoch, double loss) {
      if (world().is_root()) {
        const DenseResult expected = formula.run_epoch(run.weights(), epoch);
        EXPECT_NEAR(loss, expected.loss, 1e-5 * std::max(expected.loss, 1.0)) << "epoch " << epoch;
        if (!expected.on_a_kink) {
          EXPECT_LT(relative_error(run.gradients(), expected.gradients), 1e-4) << "epoch " << epoch;
        }
      }
      if (epoch % 3 == 0) run.evaluate();  // Must leave the travelling slices alone.
    });
  }
};

void expect_no_message_left() {
  EXPECT_EQ(world().open_transfers(), 0);
  std::ignore = world().all_gather(0);
  int unclaimed = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &unclaimed, MPI_STATUS_IGNORE);
  EXPECT_EQ(unclaimed, 0);
  std::ignore = world().all_gather(0);
}

TEST(ExchangeModes, MatchTheirFormulas) {
  const Graph graph = tangled_graph(70, 350, 2);
  // Widths of 3 and 4 are below the longest delay, and 7 does not divide by it.
  const std::vector<std::pair<Architecture, bool>> models{
      {stack_of("gcn", 3, 7, 5, 3, 0.3F), true},
      {stack_of("sage", 3, 3, 5, 4, 0.3F), false},
      {stack_of("sage-gcn", 3, 7, 5, 9, 0.3F), false}};
  for (const std::string method : {"cover", "libra", "random"}) {
    for (const auto& [architecture, sparse] : models) {
      SCOPED_TRACE(fmt::format("{}, {}", method, architecture.layers[0].type));
      const Job job(graph, method, architecture, sparse);
      job.expect_like_formula({ExchangeMode::none}, 3);
      for (const Count delay : {1, 2, 5}) {
        for (const bool delay_output : {false, true}) {
          SCOPED_TRACE(fmt::format("delay {}, of the output too: {}", delay, delay_output));
          job.expect_like_formula({ExchangeMode::delayed, delay, delay_output}, delay + 4);
          expect_no_message_left();
        }
      }
    }
  }
}

TEST(ExchangeModes, MatchOnAwkwardGraphsAndAcrossSlabs) {
  for (const auto& [name, graph] : awkward_graphs()) {
    SCOPED_TRACE(name);
    Job job(graph, "random", stack_of("sage", 2, 4, 3, 3, 0.3F), false);
    job.regularisation.input_dropout = 0.2F;
    job.expect_like_formula({ExchangeMode::delayed, 2, true}, 5);
  }
  Job(tangled_graph(30, 120, 1), "random", stack_of("gcn", 2, 150, 4, 3, 0.3F), true)
      .expect_like_formula({ExchangeMode::delayed, 2}, 6);
}

TEST(ExchangeModes, MatchWithEdgeWeights) {
  Job job(tangled_graph(70, 350, 2), "random", stack_of("gcn", 3, 7, 5, 3), true);
  Random random(3);
  for (Count left = job.dataset.graph.size(); left > 0; --left)
    job.dataset.edges.weights.push_back(static_cast<float>(random.below(5)) / 2);
  job.expect_like_formula({ExchangeMode::none}, 2);
  job.expect_like_formula({ExchangeMode::delayed, 2, true}, 5);
}

TEST(ExchangeModes, RepeatBitForBitWhateverTheTiming) {
  for (const std::string method : {"cover", "random"}) {
    const Job job(tangled_graph(70, 350, 2), method, stack_of("sage", 3, 9, 5, 3, 0.3F), true);
    const auto train = [&](Count late_rank) {
      return job.train({ExchangeMode::delayed, 2, true, Wire::int8}, 7,
                       [&](TestRun&, Count epoch, double) {
                         if ((late_rank + epoch) % world().size() == world().rank()) {
                           std::this_thread::sleep_for(std::chrono::milliseconds(3 * late_rank));
                         }
                       });
    };
    const std::vector<float> undisturbed = train(0);
    EXPECT_EQ(train(1), undisturbed);
    EXPECT_EQ(train(2), undisturbed);
  }
}

TEST(ExchangeModes, NarrowWiresStayNearTheExactGradient) {
  const Job job(tangled_graph(70, 350, 2), "random", stack_of("gcn", 2, 20, 5, 3, 0.3F), true);
  for (const Wire wire : {Wire::bf16, Wire::int8}) {
    DenseModel exact(job.dataset, job.architecture, job.regularisation);
    std::ignore = job.train({.wire = wire}, 1, [&](TestRun& run, Count epoch, double /*loss*/) {
      const double error =
          relative_error(run.gradients(), exact.run_epoch(run.weights(), epoch).gradients);
      EXPECT_LT(error, 0.05);
      EXPECT_EQ(error > 1e-5, world().size() > 1);
    });
  }
}

}  // namespace
}  // namespace halognn
