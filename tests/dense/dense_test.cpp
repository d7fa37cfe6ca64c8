#include "dense/adam.h"
#include "dense/cpu/classification.h"
#include "dense/cpu/elementwise.h"
#include "device/open.h"
#include "tests/support/expect.h"
#include "tests/support/instruction_sets.h"

namespace halognn {
namespace {

TEST(Elementwise, VectorsRoundTo16BitsAsScalarsDo) {
  const OwnedMatrix wide = random_matrix(300, 70, Random(1));
  const std::array special{1 + 0x1p-8F, 1 + 0x3p-8F, -HUGE_VALF, 3.4e38F, -0x1p-140F};
  wide.view().write_piece(0, 0, special.size(), special.data());
  std::vector<float> expected = storage(wide);
  for (float& value : expected) value = from_bf16(to_bf16(value));
  on_each_instruction_set([&] {
    const OwnedMatrix narrow(300, 70, Precision::mixed);
    apply_epilogue(wide.view(), narrow.view(), {});
    EXPECT_EQ(storage(narrow), expected);
  });
}

TEST(Elementwise, WritesThatBypassTheCacheArrive) {
  for (const Precision precision : {Precision::fp32, Precision::mixed}) {
    const OwnedMatrix input(360'000, 47, precision);
    const OwnedMatrix output(360'000, 47, precision);
    ASSERT_TRUE(output.view().outgrows_cache());
    on_each_instruction_set([&] {
      input.view().set(359'999, 46, input.view().at(359'999, 46) + 1);
      apply_epilogue(input.view(), output.view(), {});
      EXPECT_EQ(output.view().at(359'999, 46), input.view().at(359'999, 46));
    });
  }
}

TEST(Elementwise, SubnormalResultsBecomeZeroOnEveryThread) {
  const auto device = open_device({}, 0);
  std::vector<float> values(100'000, 1e-30F);
  const Matrix matrix = device->dense_matrix(std::ssize(values), 1, values);
  const Matrix scaled = device->zero_matrix(std::ssize(values), 1);
  device->submit(op::CopyColumns{matrix, 0, scaled, 0, 1, false, 1e-10F});
  device->download(scaled, values);
  EXPECT_EQ(magnitude_of(std::ranges::max(values, {}, magnitude_of)), 0);
}

TEST(Elementwise, SumsColumnsAcrossBlocksAndSlabs) {
  const OwnedMatrix matrix = random_matrix(2500, 70, Random(1));
  std::vector<double> expected(70);
  for (Count at = 0; at < Count{2500} * 70; ++at)
    expected[at % 70] += matrix.view().at(at / 70, at % 70);
  std::vector<float> sums(70);
  sum_columns(matrix.view(), sums);
  EXPECT_LT(relative_error(sums, expected), 1e-5);
}

TEST(Elementwise, ReluKeepsNan) {
  const OwnedMatrix matrix(1, 1);
  matrix.view().set(0, 0, NAN);
  apply_epilogue(matrix.view(), matrix.view(), {.activation = {.relu = true}});
  EXPECT_TRUE(std::isnan(matrix.view().at(0, 0)));
}

TEST(Classification, SurvivesHugeLogitsAndSkipsUnlabelledRows) {
  const OwnedMatrix logits(3, 2);
  logits.view().write_rows(0, std::vector<float>{1000, -1000, 5, 6, 3, 3});
  std::vector<std::int64_t> classes(3);
  std::vector<float> probabilities(3);
  std::vector<float> largest(3);
  classify(logits.view(), 0, classes, probabilities, largest);
  EXPECT_THAT(classes, testing::ElementsAre(0, 1, 0));
  EXPECT_LT(relative_error(probabilities, std::array{1.0, 1 / (1 + std::exp(-1.0)), 0.5}), 1e-6);

  EXPECT_NEAR(cross_entropy(logits.view(), std::vector<std::int64_t>{1, -1, 0},
                            std::array{1.0F, 1.0F}, 0.5F),
              (2000 + std::log(2)) / 2, 1e-4);
  std::vector<float> gradient(6);
  logits.view().read_rows(0, gradient);
  EXPECT_LT(relative_error(gradient, std::array{0.5, -0.5, 0.0, 0.0, -0.25, 0.25}), 1e-6);
}

TEST(Classification, ALogitThatIsNotFiniteShowsInTheLoss) {
  on_each_instruction_set([] {
    for (const float value : {NAN, HUGE_VALF}) {
      for (const Count column : {0, 9, 69}) {
        const OwnedMatrix logits(1, 70);
        logits.view().set(0, column, value);
        EXPECT_FALSE(std::isfinite(cross_entropy(logits.view(), std::vector<std::int64_t>{1},
                                                 std::vector<float>(70, 1), 1)));
      }
    }
  });
}

TEST(Adam, FollowsItsDefinition) {
  std::vector<float> weight{1};
  std::vector<float> first{0};
  std::vector<float> second{0};
  double expected = 1;
  double mean = 0;
  double square = 0;
  for (Count step = 1; step <= 50; ++step) {
    const auto time = static_cast<double>(step);
    const std::vector gradient{static_cast<float>(std::sin(time))};
    adam_step(AdamCoefficients::for_step(step, 0.01, 0.1), gradient, first, second, weight);
    const double decayed = gradient[0] + 0.1 * expected;
    mean = 0.9 * mean + 0.1 * decayed;
    square = 0.999 * square + 0.001 * decayed * decayed;
    expected -= 0.01 * mean / (1 - std::pow(0.9, time)) /
                (std::sqrt(square / (1 - std::pow(0.999, time))) + 1e-8);
  }
  EXPECT_NEAR(weight[0], expected, 1e-6);
}

}  // namespace
}  // namespace halognn
