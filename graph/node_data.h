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
#include "graph/node_types.h"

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

// They are bits, since in a file of version 1 a vertex may be in several splits. After a split
// by time, `later` marks whatever came after the training examples. No file has `asked`, which
// marks the training nodes whose labels an epoch is not shown.
enum class Split : std::uint8_t { none = 0, train = 1, valid = 2, test = 4, later = 8, asked = 16 };

inline constexpr std::int32_t unlabelled = -1;

// What a vertex has in place of a number among the candidates of links.
inline constexpr Count only_a_source = -1;
inline constexpr Count at_neither_end = -2;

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

  // If only some vertices may be the targets of links: each one's number among those candidates.
  std::vector<Count> candidate_numbers;
  bool candidates_are_sources = false;  // The links stay within one type.

  NodeTypes types;  // Of the whole dataset.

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
    if (candidate_numbers.empty() || candidates_are_sources) return may_be_target(row);
    return candidate_numbers[row] == only_a_source;
  }
  [[nodiscard]] bool may_be_target(Count row) const {
    return candidate_numbers.empty() || candidate_numbers[row] >= 0;
  }
  // What the user calls a vertex.
  [[nodiscard]] std::string id_of(Count row, GlobalId dataset_row) const {
    return names.rows() > 0 ? std::string(text_at(names, row)) : std::to_string(dataset_row);
  }
  // The same, with its type if it has one.
  [[nodiscard]] std::string scoped_id_of(Count row, GlobalId dataset_row) const {
    const std::string id = id_of(row, dataset_row);
    return types.empty() ? id : scoped_id(types[type_at(types, dataset_row)].name, id);
  }
  // A hash of that, by which other datasets know the vertex.
  [[nodiscard]] std::uint64_t key_of(Count row, GlobalId dataset_row) const;
  [[nodiscard]] Count count_in(Split split) const;
  [[nodiscard]] NodeData select(std::span<const GlobalId> rows) const;
  bool operator==(const NodeData&) const = default;
};

}  // namespace halognn
