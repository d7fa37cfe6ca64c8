// Checks and fixtures that many tests use.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "base/owned_matrix.h"
#include "base/random.h"

namespace halognn {

inline void ignore_note(const std::string& /*message*/) {}

// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no InputError was thrown";
}

// The largest difference over the largest expected entry. NaN or another size gives infinity.
template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size()) return HUGE_VAL;
  double difference = 0;
  double largest = 1e-30;
  for (std::size_t at = 0; at < actual.size(); ++at) {
    const double gap = std::abs(double{actual[at]} - expected[at]);
    difference = std::isnan(gap) ? HUGE_VAL : std::max(difference, gap);
    largest = std::max(largest, std::abs(double{expected[at]}));
  }
  return difference / largest;
}

inline std::vector<float> random_floats(Count size, Random& random) {
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(random.normal());
  return values;
}

inline OwnedMatrix random_matrix(Count rows, Count columns, Random random,
                                 Precision precision = Precision::fp32) {
  OwnedMatrix matrix(rows, columns, precision);
  matrix.view().write_rows(0, random_floats(rows * columns, random));
  return matrix;
}

// With the padding, which kernels must leave zero.
inline std::vector<float> storage(const OwnedMatrix& matrix) {
  SlabMatrix padded = matrix.view();
  padded.columns = padded.padded_columns();
  std::vector<float> values(padded.rows * padded.columns);
  padded.read_rows(0, values);
  return values;
}

// For relative_error. Two roundings to 16 bits of nearly one value may be a whole step apart.
inline double tolerance_for(Precision precision) {
  return precision == Precision::fp32 ? 1e-5 : 0x1p-7;
}

class TestFolder {
 public:
  std::filesystem::path operator/(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }
  [[nodiscard]] std::filesystem::path write(const std::string& name,
                                            std::string_view content) const {
    OutputFile(*this / name).write(content);
    return *this / name;
  }

 private:
  ScratchFolder folder_{std::filesystem::temp_directory_path()};
};

inline std::string content_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace halognn
