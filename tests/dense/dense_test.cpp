#include <omp.h>

#include "dense/adam.h"
#include "dense/cpu/classification.h"
#include "dense/cpu/elementwise.h"
#include "dense/cpu/onednn.h"
#include "dense/cpu/products.h"
#include "dense/cpu/tiled_products.h"
#include "dense/reference.h"
#include "tests/support/expect.h"
#include "tests/support/instruction_sets.h"

namespace halognn {
namespace {

struct Shape {
  Count rows;
  Count inputs;
  Count outputs;
  Precision precision = Precision::fp32;
};

using Forward = std::function<void(const LinearJob&)>;
using Backward = std::function<void(const LinearGradientJob&)>;

Forward forward_with(Skip first, Skip second) {
  return [=](const LinearJob& job) { linear_tiled(job, {first, second}); };
}
Backward backward_with(Skip first, Skip second) {
  return [=](const LinearGradientJob& job) { linear_gradient_tiled(job, {first, second}); };
}

// Empty, below a line, across slabs, and across tiles of rows.
constexpr std::array<Shape, 7> shapes{{{0, 5, 3},
                                       {1, 1, 1},
                                       {37, 13, 5},
                                       {50, 64, 65},
                                       {61, 130, 47},
                                       {33, 17, 200},
                                       {1300, 20, 16}}};

// About a quarter non-zeros, with some rows empty and some full.
OwnedMatrix patchy_matrix(Count rows, Count columns, Random random, Precision precision) {
  OwnedMatrix matrix = random_matrix(rows, columns, random, precision);
  for (Count row = 0; row < rows; ++row) {
    for (Count column = 0; column < columns && row % 11 != 0; ++column) {
      if (row % 11 == 1 || random.below(5) != 0) matrix.view().set(row, column, 0);
    }
  }
  return matrix;
}

OwnedMatrix forward(const Forward& linear, Shape shape, bool activated) {
  Random random(4);
  const OwnedMatrix first = patchy_matrix(shape.rows, shape.inputs, Random(1), shape.precision);
  const OwnedMatrix second =
      random_matrix(shape.rows, shape.inputs + 1, Random(2), shape.precision);
  const auto first_weight = random_floats(shape.outputs * shape.inputs, random);
  const auto second_weight = random_floats(shape.outputs * (shape.inputs + 1), random);
  const auto bias = random_floats(shape.outputs, random);
  const auto dataset_rows = random.permutation(shape.rows);
  OwnedMatrix output = random_matrix(shape.rows, shape.outputs, Random(3), shape.precision);
  LinearJob job{{{first.view(), first_weight}}, output.view()};
  if (activated) {
    job.terms.push_back({second.view(), second_weight});
    job.epilogue = {bias, {true, {0.4F, 99}}, dataset_rows};
  }
  linear(job);
  return output;
}

enum class InputGradient { none, plain, masked, masked_with_addend };

// Both weight gradients, and the input's place, which its gradient overwrites.
std::array<std::vector<float>, 2> backward(const Backward& linear_gradient, Shape shape,
                                           InputGradient wanted) {
  Random random(4);
  const OwnedMatrix input = patchy_matrix(shape.rows, shape.inputs, Random(1), shape.precision);
  const OwnedMatrix first = patchy_matrix(shape.rows, shape.outputs, Random(2), shape.precision);
  const OwnedMatrix second = random_matrix(shape.rows, shape.outputs, Random(3), shape.precision);
  const OwnedMatrix addend = random_matrix(shape.rows, shape.inputs, Random(5), shape.precision);
  const Count size = shape.outputs * shape.inputs;
  const std::array weights{random_floats(size, random), random_floats(size, random)};
  std::vector<float> results(2 * size, 1);
  linear_gradient({input.view(),
                   {{first.view(), weights[0], std::span(results).first(size)},
                    {second.view(), weights[1], std::span(results).last(size)}},
                   wanted == InputGradient::none ? SlabMatrix{} : input.view(),
                   wanted >= InputGradient::masked ? 2.0F : 0.0F,
                   wanted == InputGradient::masked_with_addend ? addend.view() : SlabMatrix{}});
  return {results, storage(input)};
}

template <class Check>
void on_each_shape(Check check) {
  omp_set_num_threads(3);
  for (Shape shape : shapes) {
    for (const Precision precision : {Precision::fp32, Precision::mixed}) {
      SCOPED_TRACE(fmt::format("{} x {} -> {}, {}", shape.rows, shape.inputs, shape.outputs,
                               name_of(precision)));
      shape.precision = precision;
      check(shape);
    }
  }
}

TEST(Linear, EveryForwardPathMatchesTheReference) {
  const std::vector<Forward> paths{linear_onednn, linear_cpu,
                                   forward_with(Skip::nothing, Skip::input_zeros),
                                   forward_with(Skip::input_zeros, Skip::nothing)};
  on_each_shape([&](Shape shape) {
    for (const bool activated : {false, true}) {
      const auto expected = storage(forward(linear_reference, shape, activated));
      on_each_instruction_set([&] {
        for (const Forward& path : paths) {
          EXPECT_LT(relative_error(storage(forward(path, shape, activated)), expected),
                    tolerance_for(shape.precision));
        }
      });
    }
  });
}

TEST(Linear, EveryBackwardPathMatchesTheReference) {
  std::vector<Backward> paths{linear_gradient_onednn, linear_gradient_cpu};
  constexpr std::array choices{Skip::nothing, Skip::input_zeros, Skip::gradient_zeros};
  for (const Skip first : choices) {
    for (const Skip second : choices) paths.push_back(backward_with(first, second));
  }
  on_each_shape([&](Shape shape) {
    for (const InputGradient wanted : {InputGradient::none, InputGradient::plain,
                                       InputGradient::masked, InputGradient::masked_with_addend}) {
      const auto expected = backward(linear_gradient_reference, shape, wanted);
      on_each_instruction_set([&] {
        for (const Backward& path : paths) {
          const auto [weights, input] = backward(path, shape, wanted);
          EXPECT_LT(relative_error(weights, expected[0]), 1e-5);
          EXPECT_LT(relative_error(input, expected[1]), tolerance_for(shape.precision));
        }
      });
    }
  });
}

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

TEST(Linear, SkippingZerosDoesNotSkipNan) {
  const OwnedMatrix input(1, 3);
  const OwnedMatrix output(1, 1);
  input.view().set(0, 1, NAN);
  const std::vector<float> weight(3, 1);
  linear_tiled({{{input.view(), weight}}, output.view()}, {Skip::input_zeros});
  EXPECT_TRUE(std::isnan(output.view().at(0, 0)));
}

TEST(Linear, SkippingZerosIgnoresThePadding) {
  const OwnedMatrix input(1, 3);
  const OwnedMatrix output(1, 1);
  input.view().write_piece(0, 2, 2, std::array{2.0F, NAN}.data());
  linear_tiled({{{input.view(), std::vector<float>(3, 1)}}, output.view()}, {Skip::input_zeros});
  EXPECT_EQ(output.view().at(0, 0), 2);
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
  classify(logits.view(), classes, probabilities);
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
