#include "tests/device/fixture.h"

namespace halognn {
namespace {

struct LayerShape {
  Count rows;
  Count inputs;
  Count outputs;
};

// No two sizes of a shape are equal, so a swapped dimension shows.
constexpr std::array<LayerShape, 5> layer_shapes{
    {{0, 5, 3}, {1, 2, 7}, {37, 13, 1}, {70, 41, 100}, {301, 130, 18}}};
constexpr Dropout test_dropout{0.4F, 99};

GlobalId dataset_row(Count row) { return (GlobalId{1} << 33) + 7 * row; }

double after_dropout(double value, Count row, Count column) {
  return test_dropout.keeps(test_dropout.row_key(dataset_row(row)), column) ? value / 0.6 : 0;
}

HostMatrix times_transpose(const HostMatrix& left, const HostMatrix& right) {
  return tabulate(left.rows, right.rows, [&](Count row, Count column) {
    return sum_over(left.columns, [&](Count at) { return left(row, at) * right(column, at); });
  });
}

HostMatrix flipped(const HostMatrix& table) {
  return tabulate(table.columns, table.rows,
                  [&](Count row, Count column) { return table(column, row); });
}

class LayerOps : public DeviceTest {
 protected:
  Integers dataset_rows(Count rows) {
    std::vector<GlobalId> ids(rows);
    for (Count row = 0; row < rows; ++row) ids[row] = dataset_row(row);
    return device->integers(ids);
  }

  HostMatrix mostly_zero(Count rows, Count columns) {
    return tabulate(rows, columns,
                    [&](Count, Count) { return random.below(4) == 0 ? random.uniform() : 0; });
  }

  Matrix place_sparse(const HostMatrix& table) {
    SparseMatrix sparse{table.columns};
    for (Count row = 0; row < table.rows; ++row) {
      for (std::int32_t column = 0; column < table.columns; ++column) {
        if (table(row, column) == 0) continue;
        sparse.indices.push_back(column);
        sparse.values.push_back(static_cast<float>(table(row, column)));
      }
      sparse.offsets.push_back(std::ssize(sparse.values));
    }
    return device->sparse_matrix(sparse);
  }

  void expect_gradients(const LayerShape& shape, float relu_scale, bool adds = true) {
    const HostMatrix input = mostly_zero(shape.rows, shape.inputs);
    const std::array gradients{random_table(shape.rows, shape.outputs),
                               random_table(shape.rows, shape.outputs)};
    const std::array weights{random_table(shape.outputs, shape.inputs),
                             random_table(shape.outputs, shape.inputs)};
    const Matrix in_place = place(input);
    const std::array placed{place(gradients[0]), place(gradients[1])};
    const HostMatrix addend = random_table(shape.rows, shape.inputs);
    const Matrix placed_addend = adds ? place(addend) : Matrix{};
    op::LinearGradient job{in_place, {}, in_place, relu_scale, placed_addend};
    for (const int term : {0, 1}) {
      job.terms.push_back(
          {placed[term], place_range(weights[term].values), place_range(weights[term].values)});
    }
    device->submit(job);
    for (const int term : {0, 1}) {
      EXPECT_LT(relative_error(fetch(job.terms[term].weight_gradient),
                               times_transpose(flipped(gradients[term]), flipped(input)).values),
                3e-5);
    }
    const HostMatrix first = times_transpose(gradients[0], flipped(weights[0]));
    const HostMatrix second = times_transpose(gradients[1], flipped(weights[1]));
    const HostMatrix expected = tabulate(shape.rows, shape.inputs, [&](Count row, Count column) {
      const double sum =
          first(row, column) + second(row, column) + (adds ? addend(row, column) : 0);
      return relu_scale == 0 ? sum : input(row, column) > 0 ? sum * relu_scale : 0;
    });
    EXPECT_LT(error_of(in_place, expected), 1e-5);
  }
};

TEST_F(LayerOps, LinearSumsItsTermsAndAppliesTheEpilogue) {
  for (const LayerShape& shape : layer_shapes) {
    const std::array inputs{random_table(shape.rows, shape.inputs), mostly_zero(shape.rows, 9)};
    const std::array weights{random_table(shape.outputs, shape.inputs),
                             random_table(shape.outputs, 9)};
    const HostMatrix bias = random_table(1, shape.outputs);
    const Matrix output = place(random_table(shape.rows, shape.outputs));
    device->submit(
        op::Linear{{{place(inputs[0]), place_range(weights[0].values)},
                    {place(inputs[1]), place_range(weights[1].values)}},
                   output,
                   {place_range(bias.values), {true, test_dropout}, dataset_rows(shape.rows)}});
    const HostMatrix first = times_transpose(inputs[0], weights[0]);
    const HostMatrix second = times_transpose(inputs[1], weights[1]);
    const HostMatrix expected = tabulate(shape.rows, shape.outputs, [&](Count row, Count column) {
      return after_dropout(
          std::max(first(row, column) + second(row, column) + bias(0, column), 0.0), row, column);
    });
    EXPECT_LT(error_of(output, expected), 1e-5) << shape.rows << " rows";
  }
}

TEST_F(LayerOps, GradientsOverwriteTheInput) {
  for (const LayerShape& shape : layer_shapes) {
    SCOPED_TRACE(shape.rows);
    for (const bool adds : {false, true}) {
      expect_gradients(shape, 0, adds);
      expect_gradients(shape, 2, adds);
    }
  }
}

TEST_F(LayerOps, AMaskedGradientMayExceedAnyScratchMemory) { expect_gradients({2100, 4099, 1}, 2); }

TEST_F(LayerOps, SparseFeaturesActAsDenseOnes) {
  for (const LayerShape& shape : layer_shapes) {
    const HostMatrix features = mostly_zero(shape.rows, shape.inputs);
    const HostMatrix weight = random_table(shape.outputs, shape.inputs);
    const HostMatrix gradient = random_table(shape.rows, shape.outputs);
    const HostMatrix dropped = tabulate(shape.rows, shape.inputs, [&](Count row, Count column) {
      return after_dropout(features(row, column), row, column);
    });
    const Matrix input = place_sparse(features);
    const Matrix output = place(gradient);
    const FloatRange weight_gradient = place_range(weight.values);
    device->submit(op::Activate{
        place_sparse(features), input, {{}, {false, test_dropout}, dataset_rows(shape.rows)}});
    device->submit(
        op::LinearGradient{input, {{output, place_range(weight.values), weight_gradient}}});
    device->submit(op::Linear{{{input, place_range(weight.values)}}, output});
    EXPECT_LT(error_of(output, times_transpose(dropped, weight)), 1e-5);
    EXPECT_LT(relative_error(fetch(weight_gradient),
                             times_transpose(flipped(gradient), flipped(dropped)).values),
              1e-5);
  }
}

TEST_F(LayerOps, AnActivationMasksItsGradient) {
  const HostMatrix input = random_table(50, 67);
  const HostMatrix gradient = random_table(50, 67);
  const Matrix output = device->zero_matrix(50, 67);
  device->submit(op::Activate{place(input), output, {{}, {true, test_dropout}, dataset_rows(50)}});
  device->submit(op::ActivateGradient{place(gradient), output, test_dropout.kept_scale()});
  const HostMatrix expected = tabulate(50, 67, [&](Count row, Count column) {
    return input(row, column) > 0 ? after_dropout(gradient(row, column), row, column) : 0;
  });
  EXPECT_LT(error_of(output, expected), 1e-6);
}

TEST_F(LayerOps, EntriesAreMultiplied) {
  const std::array tables{random_table(300, 67), random_table(300, 67), random_table(300, 67)};
  for (const bool accumulate : {false, true}) {
    const Matrix output = place(tables[2]);
    device->submit(op::MultiplyEntries{place(tables[0]), place(tables[1]), output, accumulate});
    const HostMatrix expected = tabulate(300, 67, [&](Count row, Count at) {
      return tables[0](row, at) * tables[1](row, at) + (accumulate ? tables[2](row, at) : 0);
    });
    EXPECT_LT(error_of(output, expected), 1e-6);
  }
}

TEST_F(LayerOps, ReluKeepsNan) {
  const Matrix matrix = place({1, 1, {NAN}});
  device->submit(op::Activate{matrix, matrix, {{}, {true}}});
  std::array<float, 1> value{};
  device->download(matrix, value);
  EXPECT_TRUE(std::isnan(value[0]));
}

TEST_F(LayerOps, ColumnsAreSummed) {
  for (const auto& shape :
       std::vector<LayerShape>{{0, 3}, {64, 1}, {65, 300}, {4097, 5}, {270'000, 2}}) {
    const HostMatrix table = random_table(shape.rows, shape.inputs);
    const FloatRange sums = place_range(random_floats(shape.inputs, random));
    device->submit(op::SumColumns{place(table), sums});
    const HostMatrix expected = tabulate(1, shape.inputs, [&](Count, Count column) {
      return sum_over(shape.rows, [&](Count row) { return table(row, column); });
    });
    EXPECT_LT(relative_error(fetch(sums), expected.values), 1e-5) << shape.rows << " rows";
  }
}

}  // namespace
}  // namespace halognn
