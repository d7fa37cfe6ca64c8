// Hopcroft and Karp's maximum matching, turned into a cover by König's theorem.
#include "partition/vertex_cover.h"

namespace halognn {
namespace {

constexpr Count none = -1;

class Matching {
 public:
  Matching(const Graph& edges, Count columns)
      : edges_(edges), row_matched_(edges.rows()), row_of_column_(columns, none) {
    match_greedily();
    while (layer_rows()) {
      next_edge_ = edges_.offsets;
      for (Count row = 0; row < edges_.rows(); ++row) {
        if (!row_matched_[row]) row_matched_[row] = augment_from(row);
      }
    }
  }

  // Rows that no alternating path from a free row reaches, and the partners of the others.
  [[nodiscard]] VertexCover cover() const {
    VertexCover cover;
    for (const Count depth : depths_) cover.rows.push_back(depth == none);
    for (const Count row : row_of_column_) cover.columns.push_back(row != none && !cover.rows[row]);
    return cover;
  }

 private:
  // Those with the least choice go first, which leaves few paths to be found.
  void match_greedily() {
    std::vector<PackedId> column_sizes(row_of_column_.size());
    for (const PackedId column : edges_.entries) ++column_sizes[column];
    std::vector<Count> rows(edges_.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, {}, [&](Count row) { return edges_.degree(row); });
    constexpr PackedId taken = UINT32_MAX;
    for (const Count row : rows) {
      const auto columns = edges_[row];
      const auto best = std::ranges::min_element(
          columns, {}, [&](PackedId column) { return column_sizes[column]; });
      if (best == columns.end() || column_sizes[*best] == taken) continue;
      column_sizes[*best] = taken;
      row_of_column_[*best] = row;
      row_matched_[row] = true;
    }
  }

  // Sets each row's distance from a free row, and says whether a free column is in reach.
  bool layer_rows() {
    depths_.assign(edges_.rows(), none);
    std::vector<Count> queue;
    for (Count row = 0; row < edges_.rows(); ++row) {
      if (row_matched_[row]) continue;
      depths_[row] = 0;
      queue.push_back(row);
    }
    bool can_grow = false;
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const Count row = queue[head];
      for (const Count column : edges_[row]) {
        const Count partner = row_of_column_[column];
        if (partner == none) {
          can_grow = true;
        } else if (depths_[partner] == none) {
          depths_[partner] = depths_[row] + 1;
          queue.push_back(partner);
        }
      }
    }
    return can_grow;
  }

  // Depth first, on an explicit stack because a path can be as long as the graph.
  bool augment_from(Count start) {
    path_.assign(1, start);
    while (!path_.empty()) {
      const Count row = path_.back();
      if (next_edge_[row] == edges_.offsets[row + 1]) {
        path_.pop_back();
        continue;
      }
      const Count partner = row_of_column_[edges_.entries[next_edge_[row]++]];
      if (partner == none) {
        for (const Count step : path_) row_of_column_[edges_.entries[next_edge_[step] - 1]] = step;
        return true;
      }
      if (depths_[partner] == depths_[row] + 1) path_.push_back(partner);
    }
    return false;
  }

  const Graph& edges_;
  std::vector<bool> row_matched_;
  std::vector<Count> row_of_column_;
  std::vector<Count> depths_;
  std::vector<Count> next_edge_;
  std::vector<Count> path_;
};

}  // namespace

VertexCover minimum_vertex_cover(const Graph& edges, Count columns) {
  return Matching(edges, columns).cover();
}

}  // namespace halognn
