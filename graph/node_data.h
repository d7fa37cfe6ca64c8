// What is known about each vertex of a dataset or of a shard: features, label, split and name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/sparse_matrix.h"
#include "graph/csr.h"

namespace halognn {

struct DenseMatrix {
  Count columns = 0;
  std::vector<float> values;  // Row-major.

  bool operator==(const DenseMatrix&) const = default;
};

// A graph without features has a dense matrix of no columns.
using Features = std::variant<DenseMatrix, SparseMatrix>;

Count width_of(const Features& features);

// Bits, since a vertex may be in several splits.
enum class Split : std::uint8_t { train = 1, valid = 2, test = 4 };

inline constexpr std::int32_t unlabelled = -1;

// Many strings in two arrays.
using TextColumn = BasicCsr<char>;

void append_text(TextColumn& column, std::string_view text);
std::string_view text_at(const TextColumn& column, Count row);

struct NodeData {
  Features features;
  std::vector<std::int32_t> labels;
  std::vector<std::uint8_t> splits;
  TextColumn names;  // The input's ids. No rows if they are the row numbers.

  // `count` vertices about which nothing is known.
  static NodeData blank(Count count);

  [[nodiscard]] Count size() const { return std::ssize(labels); }
  [[nodiscard]] bool is_in(Split split, Count row) const {
    return (splits[row] & static_cast<std::uint8_t>(split)) != 0;
  }
  void add_to(Split split, Count row) { splits[row] |= static_cast<std::uint8_t>(split); }
  [[nodiscard]] Count count_in(Split split) const;
  [[nodiscard]] NodeData select(std::span<const GlobalId> rows) const;
  bool operator==(const NodeData&) const = default;
};

}  // namespace halognn
