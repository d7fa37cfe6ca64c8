// Products that may round their factors, on factors that need no rounding.
#include "tests/device/fixture.h"

namespace halognn {
namespace {

class RoundedProducts : public DeviceTest, public testing::WithParamInterface<Precision> {
 protected:
  static constexpr Count rows = 200;

  RoundedProducts() { device = test_device(GetParam(), GpuMath::fast); }

  // The last is too deep for a GPU's fused kernel.
  const std::vector<std::pair<Count, std::vector<Count>>> shapes{
      {1, {1}}, {41, {5, 100, 16}}, {260, {40, 33}}, {12, {520}}};
  std::vector<Matrix> placed;
};

TEST_P(RoundedProducts, AddTheirTermsAndFinishThem) {
  const Activation activation{true, {0.5F, 9}};
  std::vector<std::int64_t> ids(rows);
  std::iota(ids.begin(), ids.end(), 1000);
  const Integers placed_ids = device->integers(ids);
  for (const auto& [width, depths] : shapes) {
    const HostMatrix bias = eighths(1, width);
    HostMatrix sums = tabulate(rows, width, [&](Count, Count column) { return bias(0, column); });
    const Matrix output = place(sums);
    op::Linear product{{}, output, {place_range(bias.values), activation, placed_ids}};
    for (const Count depth : depths) {
      const HostMatrix x = eighths(rows, depth);
      const HostMatrix weight = eighths(width, depth);
      product.terms.push_back({placed.emplace_back(place(x)), place_range(weight.values)});
      sums = tabulate(rows, width, [&, depth](Count row, Count column) {
        return sums(row, column) +
               sum_over(depth, [&](Count at) { return x(row, at) * weight(column, at); });
      });
    }
    device->submit(product);
    const HostMatrix expected = tabulate(rows, width, [&](Count row, Count column) {
      return activation.apply(static_cast<float>(sums(row, column)),
                              activation.dropout.row_key(ids[row]), column);
    });
    EXPECT_LT(error_of(output, expected), tolerance_for(GetParam())) << width;
  }
}

TEST_P(RoundedProducts, GoBackThroughReluAndAreSummed) {
  for (const auto& [width, depths] : shapes) {
    const HostMatrix x = eighths(rows, width);
    HostMatrix sums = eighths(rows, width);
    const Matrix input = place(x);
    const Matrix addend = place(sums);
    op::LinearGradient product{input, {}, input, 2, addend};
    for (const Count depth : depths) {
      const HostMatrix gradient = eighths(rows, depth);
      const HostMatrix weight = eighths(depth, width);
      product.terms.push_back({placed.emplace_back(place(gradient)), place_range(weight.values),
                               place_range(weight.values)});
      sums = tabulate(rows, width, [&, depth](Count row, Count column) {
        return sums(row, column) +
               sum_over(depth, [&](Count at) { return gradient(row, at) * weight(at, column); });
      });
    }
    const FloatRange column_sums = place_range(std::vector<float>(width, NAN));
    device->submit(product);
    device->submit(op::SumColumns{input, column_sums});
    const HostMatrix expected = tabulate(rows, width, [&](Count row, Count column) {
      return x(row, column) > 0 ? 2 * sums(row, column) : 0;
    });
    const HostMatrix expected_sums = tabulate(1, width, [&](Count, Count column) {
      return sum_over(rows, [&](Count row) { return expected(row, column); });
    });
    EXPECT_LT(error_of(input, expected), tolerance_for(GetParam())) << width;
    EXPECT_LT(relative_error(fetch(column_sums), expected_sums.values), tolerance_for(GetParam()))
        << width;
  }
}

INSTANTIATE_TEST_SUITE_P(Precisions, RoundedProducts,
                         testing::Values(Precision::fp32, Precision::mixed));

}  // namespace
}  // namespace halognn
