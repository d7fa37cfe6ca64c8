// Gradients and losses against those that PyTorch Geometric computed.
#include <nlohmann/json.hpp>

#include "aggregate/cpu/xsmm.h"
#include "datasets/import.h"
#include "datasets/input/npy.h"
#include "model/files/weight_file.h"
#include "model/local_weights.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/mpi_test.h"
#include "tests/support/shared_data.h"

#include "device/open.h"
#include "tests/support/test_run.h"

namespace halognn {
namespace {

const std::map<std::string, LayerSpec> parity_layers{
    {"formula", {"formula", 20, 0}},
    {"gat", {.type = "gat", .width = 20, .dropout = 0, .heads = 4}},
    {"gatv2", {.type = "gatv2", .width = 20, .dropout = 0, .heads = 4}},
    {"gcn", {"gcn", 20, 0}},
    {"gcn-weighted", {"gcn", 20, 0}},
    {"gin", {"gin", 20, 0}},
    {"links", {"gcn", 20, 0}},
    {"regression", {"sage", 20, 0}},
    {"rgcn", {.type = "rgcn", .width = 20, .dropout = 0, .bases = 2}},
    {"sage", {"sage", 20, 0}},
    {"sage-batchnorm", {"sage", 20, 0, Norm::batch}},
    {"sage-gcn", {"sage-gcn", 20, 0}},
    {"sage-max", {.width = 20, .dropout = 0, .aggregator = Reducer::max}}};

// The command line's test reads these from the case's model.toml.
void give_formulas(std::vector<LayerSpec>& layers) {
  layers[0].formula = "linear(mean(x), 'near') + linear(x, 'own', bias=false)";
  layers[1].activation = Nonlinearity::none;
  layers[1].formula =
      "gate = sigmoid(linear(x, 'gate'))\n"
      "gate * linear(max(x), 'near') + (1 - gate) * (0.9 * gcn(gcn(x)) + 0.1 * x)";
  layers[2].formula = "linear(relu(linear(concat(h0, h1, h2), 'mix', width=7)), 'out')";
}

struct Trajectory {
  std::vector<float> first_gradients;
  std::vector<double> losses;
};

class Parity : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    const auto shared = shared_folder();
    if (!shared) GTEST_SKIP() << "the reference results are absent";
    const auto& [name, method] = GetParam();
    const auto folder = *shared / "parity" / name;
    const auto description = nlohmann::json::parse(content_of(folder / "case.json"));

    ImportOptions options{.source = *shared / "parity" / description["graph"].get<std::string>()};
    if (name == "regression") options.labels.task = TaskKind::regression;
    const WholeDataset dataset = whole(import_dataset(options, ignore_note));
    architecture_ = uniform_architecture(parity_layers.at(name), 3, 13,
                                         name == "links" ? 20 : std::ssize(dataset.class_names));
    if (name == "links") architecture_.decoder = {Decoder::Kind::dot, true, true, 1};
    if (name == "formula") give_formulas(architecture_.layers);
    architecture_.edge_types = std::ssize(dataset.edge_type_names);
    shard_ =
        shard_of(dataset, assignment_by(method, dataset.graph, world().size()), world().rank());
    auto tensors = read_safetensors(folder / "init.safetensors").tensors;
    weights_ = local_weights(architecture_, weights_in(tensors, architecture_, folder), {});
    Count learnt = 0;
    for (const auto& [key, gradient] : read_safetensors(folder / "grads.safetensors").tensors) {
      tensors.at(key) = gradient;
      learnt += std::ssize(gradient.values);
    }
    pyg = {local_weights(architecture_, weights_in(tensors, architecture_, folder), {}),
           description["losses"]};
    pyg.first_gradients.resize(learnt);
    const NpyArray logits(folder, FileBytes(folder / "logits.npy"));
    logits_ = joined(logits.float_blocks(), logits.size());
  }

  // PyG's are those of a training pass, which here fills only the training vertices' rows. Of a
  // model of links, they are the last layer's rows.
  [[nodiscard]] double error_of_logits() const {
    const auto device = rank_device();
    Shard shard = shard_;
    std::ranges::fill(shard.nodes.splits, static_cast<std::uint8_t>(Split::train));
    PlacedGraph graph(*device, world(), shard, {});
    Architecture layers = architecture_;
    layers.decoder = {};
    const Count width = layers.outputs();
    PlacedModel model(graph, layers, {Regularisation{}});
    model.runner().set_weights(weights_);
    std::vector<float> found(width * graph.nodes().size());
    model.runner().train(
        1, [&](MatrixId logits) { device->download(logits, found); },
        [](const FloatRange& /*later_layers*/) {});
    std::vector<float> expected;
    for (const GlobalId row : graph.dataset_rows())
      expected.insert(expected.end(), &logits_[width * row], &logits_[width * row] + width);
    return relative_error(found, expected);
  }

  [[nodiscard]] Trajectory train_on(const std::unique_ptr<Device>& device) const {
    TestRun run(*device, world(), shard_, architecture_, {.optimiser = {0.01, 0.0005}});
    run.set_weights(weights_);
    Trajectory found;
    for (Count epoch = 1; epoch <= 10; ++epoch) {
      found.losses.push_back(run.find_gradients(epoch));
      if (epoch == 1) found.first_gradients = run.gradients();
      run.step(epoch);
    }
    return found;
  }

  static void expect_near(const Trajectory& found, const Trajectory& expected, double tolerance) {
    EXPECT_LT(relative_error(found.first_gradients, expected.first_gradients), tolerance);
    for (std::size_t at = 0; at < found.losses.size(); ++at) {
      EXPECT_NEAR(found.losses[at], expected.losses.at(at), tolerance * expected.losses[at])
          << "epoch " << at + 1;
    }
  }

  Trajectory pyg;

 private:
  Architecture architecture_;
  Shard shard_;
  std::vector<float> weights_;
  std::vector<float> logits_;
};

TEST_P(Parity, GradientsAndTenLossesMatch) {
  expect_near(train_on(rank_device()), pyg, 1e-4);
  EXPECT_LT(error_of_logits(), 1e-5);
}

TEST_P(Parity, LossesFollowWithRoundedFactors) {
  for (const auto& [precision, math] : {std::pair(Precision::mixed, GpuMath::reproducible),
                                        std::pair(Precision::fp32, GpuMath::fast)}) {
    EXPECT_LT(relative_error(train_on(rank_device(precision, math)).losses, pyg.losses),
              tolerance_for(Precision::mixed));
  }
}

TEST_P(Parity, EveryCpuKernelMatches) {
  on_each_instruction_set(
      [&] { expect_near(train_on(open_device({.kernel = "simd"}, 0)), pyg, 1e-4); });
  expect_near(train_on(open_device({.kernel = "reference"}, 0)), pyg, 1e-4);
  if (xsmm_kernel() != nullptr)
    expect_near(train_on(open_device({.kernel = "xsmm"}, 0)), pyg, 1e-4);
}

// One rounding can switch a ReLU, and move a gradient by a whole term. So here the gradients show
// only in the later losses, and the kernels' own tests hold them to a rounding.
TEST_P(Parity, EveryCpuKernelFollowsTheLossesInMixedPrecision) {
  const auto check = [&](const char* kernel) {
    const auto found = train_on(open_device({.kernel = kernel, .precision = Precision::mixed}, 0));
    EXPECT_LT(relative_error(found.losses, pyg.losses), tolerance_for(Precision::mixed));
  };
  check("reference");
  on_each_instruction_set([&] { check("simd"); });
}

INSTANTIATE_TEST_SUITE_P(Layers, Parity,
                         testing::Combine(testing::Values("formula", "gat", "gatv2", "gcn",
                                                          "gcn-weighted", "gin", "links",
                                                          "regression", "rgcn", "sage",
                                                          "sage-batchnorm", "sage-gcn", "sage-max"),
                                          testing::Values("cover", "libra")));

}  // namespace
}  // namespace halognn
