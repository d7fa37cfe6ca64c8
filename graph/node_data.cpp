#include "graph/node_data.h"

#include "base/fingerprint.h"

namespace halognn {
namespace {

Features rows_of(const DenseMatrix& all, std::span<const GlobalId> rows) {
  DenseMatrix chosen{all.columns, {}};
  chosen.values.reserve(std::ssize(rows) * all.columns);
  for (const GlobalId row : rows) {
    const auto start = all.values.begin() + row * all.columns;
    chosen.values.insert(chosen.values.end(), start, start + all.columns);
  }
  return chosen;
}

Features rows_of(const SparseMatrix& all, std::span<const GlobalId> rows) {
  SparseMatrix chosen{.columns = all.columns};
  for (const GlobalId row : rows) {
    for (Count at = all.offsets[row]; at < all.offsets[row + 1]; ++at) {
      chosen.indices.push_back(all.indices[at]);
      chosen.values.push_back(all.values[at]);
    }
    chosen.offsets.push_back(std::ssize(chosen.values));
  }
  return chosen;
}

}  // namespace

Count width_of(const Features& features) {
  return std::visit([](const auto& matrix) { return matrix.columns; }, features);
}

Features select_rows(const Features& features, std::span<const GlobalId> rows) {
  return std::visit([&](const auto& all) { return rows_of(all, rows); }, features);
}

DenseMatrix densified(const SparseMatrix& sparse) {
  DenseMatrix dense{sparse.columns, std::vector<float>(sparse.rows() * sparse.columns)};
  for (Count row = 0; row < sparse.rows(); ++row) {
    for (Count at = sparse.offsets[row]; at < sparse.offsets[row + 1]; ++at)
      dense.values[row * dense.columns + sparse.indices[at]] = sparse.values[at];
  }
  return dense;
}

void append_text(TextColumn& column, std::string_view text) {
  column.entries.insert(column.entries.end(), text.begin(), text.end());
  column.end_row();
}

std::string_view text_at(const TextColumn& column, Count row) {
  return {column[row].data(), column[row].size()};
}

NodeData NodeData::blank(Count count) {
  return {.labels = std::vector<std::int32_t>(count, unlabelled),
          .splits = std::vector<std::uint8_t>(count)};
}

std::uint64_t NodeData::key_of(Count row, GlobalId dataset_row) const {
  return Fingerprint().add(scoped_id_of(row, dataset_row)).value();
}

Count NodeData::count_in(Split split) const {
  Count members = 0;
  for (Count row = 0; row < size(); ++row) members += is_in(split, row) ? 1 : 0;
  return members;
}

NodeData NodeData::select(std::span<const GlobalId> rows) const {
  NodeData chosen{.label_columns = label_columns,
                  .value_columns = value_columns,
                  .candidates_are_sources = candidates_are_sources,
                  .types = types};
  chosen.features = select_rows(features, rows);
  for (const GlobalId row : rows) {
    chosen.labels.push_back(labels[row]);
    chosen.splits.push_back(splits[row]);
    std::copy_n(answers.begin() + row * label_columns, label_columns,
                std::back_inserter(chosen.answers));
    std::copy_n(values.begin() + row * value_columns, value_columns,
                std::back_inserter(chosen.values));
    if (!candidate_numbers.empty()) chosen.candidate_numbers.push_back(candidate_numbers[row]);
    if (names.rows() > 0) append_text(chosen.names, text_at(names, row));
  }
  return chosen;
}

}  // namespace halognn
