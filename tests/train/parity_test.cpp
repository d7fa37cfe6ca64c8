// Gradients and losses against those that PyTorch Geometric computed.
#include <nlohmann/json.hpp>

#include "aggregate/cpu/xsmm.h"
#include "datasets/import.h"
#include "model/model_file.h"
#include "tests/support/expect.h"
#include "tests/support/graphs.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/mpi_test.h"
#include "tests/support/shared_data.h"
#include "tests/support/test_device.h"
#include "train/trainer.h"

namespace halognn {
namespace {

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
    const std::string model = name.substr(0, name.find("-weighted"));
    const Dataset dataset = import_dataset(
        {.source = *shared / "parity" / description["graph"].get<std::string>()}, ignore_note);
    architecture_ = {model, 3, 20, 13, 5};
    shard_ =
        shard_of(dataset, assignment_by(method, dataset.graph, world().size()), world().rank());
    weights_ = read_weights(folder / "init.safetensors", architecture_);
    pyg = {read_weights(folder / "grads.safetensors", architecture_), description["losses"]};
  }

  [[nodiscard]] Trajectory train_on(const std::unique_ptr<Device>& device) const {
    Trainer trainer(*device, world(), shard_, architecture_, {.dropout = 0}, {0.01, 0.0005});
    trainer.set_weights(weights_);
    Trajectory found;
    for (Count epoch = 1; epoch <= 10; ++epoch) {
      found.losses.push_back(trainer.find_gradients(epoch));
      if (epoch == 1)
        found.first_gradients.assign(trainer.gradients().begin(), trainer.gradients().end());
      trainer.step(epoch);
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
};

TEST_P(Parity, GradientsAndTenLossesMatch) {
  expect_near(train_on(test_device(world().rank())), pyg, 1e-4);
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
                         testing::Combine(testing::Values("gcn", "gcn-weighted", "sage",
                                                          "sage-gcn"),
                                          testing::Values("cover", "libra")));

}  // namespace
}  // namespace halognn
