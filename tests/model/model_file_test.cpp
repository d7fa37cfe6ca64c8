#include "model/files/model_file.h"

#include "model/files/weight_file.h"
#include "model/local_weights.h"
#include "tests/support/expect.h"
#include "tests/support/stacks.h"

namespace halognn {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Model small_model() {
  const Architecture architecture = stack_of("sage", 2, 4, 3, 2);
  return {architecture,
          {"a \"quoted\" class", "naïve"},
          initial_weights(architecture, 1),
          true,
          {Normalise::standard, {0.1F, -2, 1e30F}, {1, 7.25F, 1e-30F}},
          {"a", "b"}};
}

TEST(ModelFile, ComesBackWhole) {
  EXPECT_TRUE(read_model(TestFolder().write("model", encode_model(small_model()))) ==
              small_model());
}

TEST(ModelFile, KeepsEachLayersSettings) {
  Model model = small_model();
  model.architecture.layers.insert(model.architecture.layers.begin(),
                                   {{"gat", 6, 0.6F, Norm::batch, Nonlinearity::elu,
                                     SkipKind::identity, Reducer::min, Operator::div, 3, 0, 0.1F},
                                    {.type = "rgcn", .width = 3, .bases = 2}});
  model.architecture.edge_types = 2;
  model.edge_type_names = {"a", "b"};
  model.weights = initial_weights(model.architecture, 1);
  EXPECT_TRUE(read_model(TestFolder().write("model", encode_model(model))) == model);
}

TEST(ModelFile, RefusesEveryTruncationAndAChangedWeight) {
  const TestFolder folder;
  std::string bytes = encode_model(small_model());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(read_model(folder.write("model", bytes.substr(0, size))), InputError) << size;
  }
  std::string other_deviation = bytes;
  other_deviation[bytes.find("7.25")] = '8';
  EXPECT_THROW(read_model(folder.write("model", other_deviation)), InputError);
  bytes[bytes.size() - 3] ^= 1;
  EXPECT_THAT(refusal([&] { read_model(folder.write("model", bytes)); }), HasSubstr("damaged"));
}

TEST(ModelFile, RefusesAFloatForASize) {
  for (const std::string_view size : {"[4,3]", "hidden\\\":4,"}) {
    std::string bytes = encode_model(small_model());
    bytes.replace(bytes.find(size) + size.find('4'), 1, "4e88");
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof(length));
    length += 3;
    std::memcpy(bytes.data(), &length, sizeof(length));
    EXPECT_THROW(read_model(TestFolder().write("model", bytes)), InputError) << size;
  }
}

TEST(ModelFile, NamesTheTensorThatDoesNotFit) {
  const TestFolder folder;
  const auto path = folder.write("model", encode_model(small_model()));
  EXPECT_THAT(refusal([&] {
                weights_in(read_safetensors(path).tensors, stack_of("sage", 2, 5, 3, 2), path);
              }),
              AllOf(HasSubstr("convs.0.lin_l.weight"), HasSubstr("[4, 3]"), HasSubstr("[5, 3]")));
  EXPECT_THAT(refusal([&] {
                weights_in(read_safetensors(path).tensors, stack_of("gcn", 2, 4, 3, 2), path);
              }),
              HasSubstr("convs.0.lin.weight"));
  EXPECT_THAT(refusal([&] {
                weights_in(read_safetensors(path).tensors, stack_of("sage-gcn", 2, 4, 3, 2), path);
              }),
              HasSubstr("lin_r"));
}

TEST(InitialWeights, FillTheirBoundsAndFollowTheSeed) {
  const Architecture architecture = stack_of("gcn", 1, 1, 100, 50);
  const std::vector<float> weights = initial_weights(architecture, 0);
  EXPECT_NEAR(std::ranges::max(weights), 0.2, 0.001);
  EXPECT_NEAR(std::ranges::min(weights), -0.2, 0.001);
  EXPECT_EQ(weights.back(), 0);
  EXPECT_NE(initial_weights(architecture, 1), weights);
}

}  // namespace
}  // namespace halognn
