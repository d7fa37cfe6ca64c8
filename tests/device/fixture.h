// One suite serves every device. Expected values come from formulas on host tables.
#pragma once

#include <functional>

#include "tests/support/expect.h"
#include "tests/support/test_device.h"

namespace halognn {

struct HostMatrix {
  Count rows;
  Count columns;
  std::vector<float> values = std::vector<float>(rows * columns);

  double operator()(Count row, Count column) const { return values[row * columns + column]; }
};

inline HostMatrix tabulate(Count rows, Count columns,
                           const std::function<double(Count, Count)>& entry) {
  HostMatrix table{rows, columns};
  for (Count at = 0; at < rows * columns; ++at)
    table.values[at] = static_cast<float>(entry(at / columns, at % columns));
  return table;
}

inline double sum_over(Count size, const std::function<double(Count)>& term) {
  double sum = 0;
  for (Count at = 0; at < size; ++at) sum += term(at);
  return sum;
}

class DeviceTest : public testing::Test {
 protected:
  HostMatrix random_table(Count rows, Count columns) {
    return {rows, columns, random_floats(rows * columns, random)};
  }

  // Eighths are exact in every precision, and so are the sums of two.
  HostMatrix eighths(Count count, Count columns, double scale = 1) {
    return tabulate(count, columns, [&](Count, Count) {
      return scale * static_cast<double>(random.below(17) - 8) / 8;
    });
  }

  Matrix place(const HostMatrix& table) {
    Matrix matrix = device->zero_matrix(table.rows, table.columns);
    device->upload(matrix, table.values);
    return matrix;
  }

  // At an odd offset, as a layer's weights may be.
  FloatRange place_range(std::vector<float> values) {
    const Count size = std::ssize(values);
    values.insert(values.begin(), 3, NAN);
    return {ranges_.emplace_back(device->floats(std::move(values))), 3, size};
  }

  std::vector<float> fetch(const FloatRange& range) {
    std::vector<float> values(range.size);
    device->download(range, values);
    return values;
  }

  double error_of(MatrixId matrix, const HostMatrix& expected) {
    std::vector<float> values(expected.values.size());
    device->download(matrix, values);
    return relative_error(values, expected.values);
  }

  std::unique_ptr<Device> device = test_device();
  Random random{1};

 private:
  std::vector<Floats> ranges_;
};

}  // namespace halognn
