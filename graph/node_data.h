// What is known about each vertex of a dataset or of a shard: features, label, split and name.
// Pairs of nodes keep theirs in the same form.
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
Features select_rows(const Features& features, std::span<const GlobalId> rows);
DenseMatrix densified(const SparseMatrix& sparse);

// They are bits, since in a file of version 1 a vertex may be in several splits.
enum class Split : std::uint8_t { none = 0, train = 1, valid = 2, test = 4 };

inline constexpr std::int32_t unlabelled = -1;

// Whether a vertex has one of the labels of a multi-label dataset.
enum class Answer : std::uint8_t { no, yes, unknown };

// Many strings in two arrays.
using TextColumn = BasicCsr<char>;

void append_text(TextColumn& column, std::string_view text);
std::string_view text_at(const TextColumn& column, Count row);

struct NodeData {
  Features features;
  std::vector<std::int32_t> labels;
  std::vector<std::uint8_t> splits;
  TextColumn names;  // The input's ids. It is empty if they are the row numbers.

  // A multi-label dataset has an Answer for each vertex and label column. A vertex's entry in
  // `labels` is then 0 if any of its answers is known.
  Count label_columns = 0;
  std::vector<std::uint8_t> answers;

  // A regression has a value for each vertex and target instead, with NaN for an unknown one.
  Count value_columns = 0;
  std::vector<double> values;

  // With links in a bipartite graph: each vertex's number among the candidates, or -1 for a source.
  std::vector<Count> candidate_numbers;

  // `count` vertices about which nothing is known.
  static NodeData blank(Count count);

  [[nodiscard]] Count size() const { return std::ssize(labels); }
  [[nodiscard]] bool is_in(Split split, Count row) const {
    return (splits[row] & static_cast<std::uint8_t>(split)) != 0;
  }
  void add_to(Split split, Count row) { splits[row] |= static_cast<std::uint8_t>(split); }
  [[nodiscard]] Answer answer(Count row, Count column) const {
    return static_cast<Answer>(answers[row * label_columns + column]);
  }
  void set_answer(Count row, Count column, bool yes) {
    answers[row * label_columns + column] =
        static_cast<std::uint8_t>(yes ? Answer::yes : Answer::no);
    labels[row] = 0;
  }
  [[nodiscard]] double value(Count row, Count column) const {
    return values[row * value_columns + column];
  }
  [[nodiscard]] bool may_be_source(Count row) const {
    return candidate_numbers.empty() || candidate_numbers[row] < 0;
  }
  [[nodiscard]] bool may_be_target(Count row) const {
    return candidate_numbers.empty() || candidate_numbers[row] >= 0;
  }
  // What the user calls a vertex.
  [[nodiscard]] std::string id_of(Count row, GlobalId dataset_row) const {
    return names.rows() > 0 ? std::string(text_at(names, row)) : std::to_string(dataset_row);
  }
  // A hash of that, by which other datasets know the vertex.
  [[nodiscard]] std::uint64_t key_of(Count row, GlobalId dataset_row) const;
  [[nodiscard]] Count count_in(Split split) const;
  [[nodiscard]] NodeData select(std::span<const GlobalId> rows) const;
  bool operator==(const NodeData&) const = default;
};

}  // namespace halognn
