// Compressed sparse rows. For a graph, row v lists the sources of the edges that end at v.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "base/ids.h"
#include "graph/sort_ids.h"

namespace halognn {

template <class Id>
struct BasicCsr {
  std::vector<Count> offsets{0};
  std::vector<Id> entries;

  [[nodiscard]] Count rows() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Count size() const { return offsets.back(); }
  [[nodiscard]] Count degree(Count row) const { return offsets[row + 1] - offsets[row]; }
  [[nodiscard]] std::span<const Id> operator[](Count row) const {
    return {entries.data() + offsets[row], entries.data() + offsets[row + 1]};
  }
  // Closes the row made of the entries pushed since the last call.
  void end_row() { offsets.push_back(std::ssize(entries)); }
  bool operator==(const BasicCsr&) const = default;

  // Calls visit(row, entry) for every entry, in storage order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Count row = 0; row < rows(); ++row) {
      for (const Id entry : (*this)[row]) visit(row, entry);
    }
  }

  void sort_rows() {
#pragma omp parallel for schedule(dynamic, 256)
    for (Count row = 0; row < rows(); ++row) {
      sort_ids(std::span(entries).subspan(offsets[row], degree(row)));
    }
  }

  // Leaves each row sorted and without repeats.
  void merge_repeats() {
    sort_rows();
    Count kept = 0;
    for (Count row = 0; row < rows(); ++row) {
      const Count begin = std::exchange(offsets[row], kept);
      for (Count at = begin; at < offsets[row + 1]; ++at) {
        if (at == begin || entries[at] != entries[kept - 1]) entries[kept++] = entries[at];
      }
    }
    offsets.back() = kept;
    entries.resize(kept);
  }
};

using Graph = BasicCsr<PackedId>;  // A whole dataset's edges; rows are sorted.
using Csr = BasicCsr<LocalId>;     // Edges within a shard.

// Groups pairs by row, keeping their order. produce(emit) runs twice and calls emit(row, entry).
template <class Id, class Produce>
BasicCsr<Id> group_by_row(Count rows, Produce produce) {
  BasicCsr<Id> csr;
  csr.offsets.assign(rows + 1, 0);
  produce([&](Count row, Id /*entry*/) { ++csr.offsets[row + 1]; });
  std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
  csr.entries.resize(csr.size());
  std::vector<Count> next(csr.offsets);
  produce([&](Count row, Id entry) { csr.entries[next[row]++] = entry; });
  return csr;
}

// Row v lists the places at which `values` has v.
template <class Value>
Graph indices_by_value(const std::vector<Value>& values, Count rows) {
  return group_by_row<PackedId>(rows, [&](auto emit) {
    for (std::size_t at = 0; at < values.size(); ++at) emit(values[at], narrow<PackedId>(at));
  });
}

template <class Id>
BasicCsr<Id> transposed(const BasicCsr<Id>& csr, Count columns) {
  return group_by_row<Id>(columns, [&](auto emit) {
    csr.for_each([&](Count row, Id column) { emit(column, narrow<Id>(row)); });
  });
}

// For each entry of the transpose, its place in `csr`, counted from `first`.
inline std::vector<Count> places_by_column(const Csr& csr, Count columns, Count first) {
  const auto emit_all = [&](auto emit) {
    for (Count at = 0; at < csr.size(); ++at) emit(csr.entries[at], first + at);
  };
  return group_by_row<Count>(columns, emit_all).entries;
}

inline bool are_offsets(std::span<const Count> offsets, Count rows, Count size) {
  return rows >= 0 && std::ssize(offsets) == rows + 1 && offsets.front() == 0 &&
         offsets.back() == size && std::is_sorted(offsets.begin(), offsets.end());
}

template <class Id>
bool all_below(const std::vector<Id>& ids, Count bound) {
  return std::all_of(ids.begin(), ids.end(), [&](Id id) {
    return std::cmp_greater_equal(id, 0) && std::cmp_less(id, bound);
  });
}

template <class Id>
bool has_shape(const BasicCsr<Id>& csr, Count rows, Count columns) {
  return are_offsets(csr.offsets, rows, std::ssize(csr.entries)) && all_below(csr.entries, columns);
}

}  // namespace halognn
