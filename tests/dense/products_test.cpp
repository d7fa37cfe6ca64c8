#include "dense/cpu/products.h"

#include <omp.h>

#include "dense/cpu/elementwise.h"
#include "dense/cpu/packed_matrix.h"
#include "dense/cpu/short_products.h"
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
  bool packs = false;  // The patchy matrices and the results are then packed.
};

OwnedMatrix packed_if(bool packs, OwnedMatrix dense) {
  if (!packs) return dense;
  const SlabMatrix shape{nullptr, dense.view().rows, dense.view().columns, dense.view().precision,
                         true};
  OwnedMatrix packed(0, 0);
  packed.reshape(shape, PackedMatrix::most_bytes(shape));
  apply_epilogue(dense.view(), packed.view(), {});
  return packed;
}

std::vector<float> unpacked(const OwnedMatrix& matrix) {
  const OwnedMatrix dense(matrix.view().rows, matrix.view().columns);
  apply_epilogue(matrix.view(), dense.view(), {});
  return storage(dense);
}

// In mixed precision they are such that rounding them changes nothing.
std::vector<float> random_weights(Count size, Random& random, Precision precision) {
  std::vector<float> weights = random_floats(size, random);
  for (float& weight : weights) weight = as_stored(weight, dropped_bits(precision));
  return weights;
}

using Forward = std::function<void(const LinearJob&)>;
using Backward = std::function<void(const LinearGradientJob&)>;

Forward forward_with(Skip first, Skip second) {
  return [=](const LinearJob& job) { linear_tiled(job, {first, second}); };
}
Backward backward_with(Skip first, Skip second) {
  return [=](const LinearGradientJob& job) { linear_gradient_tiled(job, {first, second}); };
}

// Empty, below a line, across slabs, and across tiles of rows.
constexpr std::array<Shape, 7> shapes{
    {{0, 5, 3}, {1, 1, 1}, {37, 13, 5}, {50, 64, 65}, {61, 130, 47}, {33, 17, 200}, {700, 20, 16}}};

// About a quarter non-zeros, with some rows empty and some full. They are positive, as after ReLU.
OwnedMatrix patchy_matrix(Count rows, Count columns, Random random, Precision precision) {
  OwnedMatrix matrix = random_matrix(rows, columns, random, precision);
  for (Count row = 0; row < rows; ++row) {
    for (Count column = 0; column < columns; ++column) {
      const bool is_zero = row % 11 == 1 || (row % 11 != 0 && random.below(5) != 0);
      matrix.view().set(row, column, is_zero ? 0 : std::abs(matrix.view().at(row, column)));
    }
  }
  return matrix;
}

std::vector<float> forward(const Forward& linear, Shape shape, bool activated) {
  Random random(4);
  const OwnedMatrix first =
      packed_if(shape.packs, patchy_matrix(shape.rows, shape.inputs, Random(1), shape.precision));
  const OwnedMatrix second =
      random_matrix(shape.rows, shape.inputs + 1, Random(2), shape.precision);
  const auto first_weight = random_weights(shape.outputs * shape.inputs, random, shape.precision);
  const auto second_weight =
      random_weights(shape.outputs * (shape.inputs + 1), random, shape.precision);
  const auto bias = random_floats(shape.outputs, random);
  const auto dataset_rows = random.permutation(shape.rows);
  const OwnedMatrix output =
      packed_if(shape.packs, random_matrix(shape.rows, shape.outputs, Random(3), shape.precision));
  LinearJob job{{{first.view(), first_weight}}, output.view()};
  if (activated) {
    job.terms.push_back({second.view(), second_weight});
    job.epilogue = {bias, {true, {0.4F, 99}}, dataset_rows};
  }
  linear(job);
  return unpacked(output);
}

enum class InputGradient { none, plain, masked, masked_with_addend };

// Both weight gradients, and the input's place, which its gradient overwrites.
std::array<std::vector<float>, 2> backward(const Backward& linear_gradient, Shape shape,
                                           InputGradient wanted) {
  Random random(4);
  const OwnedMatrix input =
      packed_if(shape.packs && wanted != InputGradient::plain,
                patchy_matrix(shape.rows, shape.inputs, Random(1), shape.precision));
  const OwnedMatrix first =
      packed_if(shape.packs, patchy_matrix(shape.rows, shape.outputs, Random(2), shape.precision));
  const OwnedMatrix second = random_matrix(shape.rows, shape.outputs, Random(3), shape.precision);
  const OwnedMatrix addend = random_matrix(shape.rows, shape.inputs, Random(5), shape.precision);
  const Count size = shape.outputs * shape.inputs;
  const std::array weights{random_weights(size, random, shape.precision),
                           random_weights(size, random, shape.precision)};
  std::vector<float> results(2 * size, 1);
  linear_gradient({input.view(),
                   {{first.view(), weights[0], std::span(results).first(size)},
                    {second.view(), weights[1], std::span(results).last(size)}},
                   wanted == InputGradient::none ? SlabMatrix{} : input.view(),
                   wanted >= InputGradient::masked ? 2.0F : 0.0F,
                   wanted == InputGradient::masked_with_addend ? addend.view() : SlabMatrix{}});
  return {results, unpacked(input)};
}

template <class Check>
void on_each_shape(Check check) {
  omp_set_num_threads(3);
  for (Shape shape : shapes) {
    for (const Precision precision : {Precision::fp32, Precision::mixed}) {
      SCOPED_TRACE(fmt::format("{} x {} -> {}, {}", shape.rows, shape.inputs, shape.outputs,
                               precision_names.at(static_cast<std::size_t>(precision))));
      shape.precision = precision;
      check(shape);
    }
  }
}

bool takes_short_products(const Shape& shape) {
  return shape.precision == Precision::mixed && has_short_products();
}

TEST(Linear, EveryForwardPathMatchesTheReference) {
  on_each_shape([&](Shape shape) {
    std::vector<Forward> paths{linear_cpu, forward_with(Skip::nothing, Skip::input_zeros),
                               forward_with(Skip::input_zeros, Skip::nothing)};
    if (takes_short_products(shape)) paths.emplace_back(linear_short);
    for (const bool activated : {false, true}) {
      shape.packs = false;
      const auto expected = forward(linear_reference, shape, activated);
      on_each_instruction_set([&] {
        for (const Forward& path : paths) {
          for (const bool packs : {false, true}) {
            shape.packs = packs;
            EXPECT_LT(relative_error(forward(path, shape, activated), expected),
                      tolerance_for(shape.precision));
          }
        }
      });
    }
  });
}

std::vector<Backward> backward_paths(const Shape& shape) {
  std::vector<Backward> paths{linear_gradient_cpu};
  constexpr std::array choices{Skip::nothing, Skip::input_zeros, Skip::gradient_zeros};
  for (std::size_t first = 0; first < choices.size(); ++first) {
    paths.push_back(backward_with(choices[first], choices[first]));
    paths.push_back(backward_with(choices[first], choices[(first + 1) % choices.size()]));
  }
  if (takes_short_products(shape)) paths.emplace_back(linear_gradient_short);
  return paths;
}

TEST(Linear, EveryBackwardPathMatchesTheReference) {
  on_each_shape([&](Shape shape) {
    for (const InputGradient wanted : {InputGradient::none, InputGradient::plain,
                                       InputGradient::masked, InputGradient::masked_with_addend}) {
      shape.packs = false;
      const auto expected = backward(linear_gradient_reference, shape, wanted);
      on_each_instruction_set([&] {
        for (const Backward& path : backward_paths(shape)) {
          for (const bool packs : {false, true}) {
            shape.packs = packs;
            const auto [weights, input] = backward(path, shape, wanted);
            EXPECT_LT(relative_error(weights, expected[0]), 1e-5);
            EXPECT_LT(relative_error(input, expected[1]), tolerance_for(shape.precision));
          }
        }
      });
    }
  });
}

TEST(Linear, AWeightGradientOverManyRowsKeepsItsPrecision) {
  constexpr Count rows = 400'000;
  const OwnedMatrix tenths(rows, 1);
  tenths.view().write_rows(0, std::vector<float>(rows, 0.1F));
  std::vector<float> gradient(1);
  omp_set_num_threads(1);
  linear_gradient_tiled({tenths.view(), {{tenths.view(), {}, gradient}}}, {Skip::input_zeros});
  EXPECT_NEAR(gradient[0], 4000, 0.4);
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

}  // namespace
}  // namespace halognn
