// Kernel bodies for aggregate/attention.h. A team takes one head of one task. It goes through the
// edges in batches: each lane weighs one edge, and then all fetch their octets of each edge's row.
#pragma once

#include "aggregate/attention.h"
#include "aggregate/cuda/row_work.h"
#include "base/cuda/team.h"

namespace halognn::gpu {

using Attention = AttentionWalk<MatrixView, Span<float>, Span<GlobalId>>;

// A batch's rows are fetched this many at a time, so no team is smaller.
inline constexpr int rows_in_flight = 4;

struct AttentionWork {
  Attention walk;
  Span<Task> tasks;
  Span<LocalId> other_ends;  // Without them an entry is its own source, as a piece is.
  TaskResults results;
  TaskResults side_results;
  Count head_columns;
  Precision precision;  // That of the model's rows, which subtotals lack.
};

HALOGNN_HOST_DEVICE inline std::array<float, 4> four_at(const MatrixView& matrix, Count row,
                                                        Count head) {
  const int first = static_cast<int>(head) * 4;
  if (!matrix.is_short()) {
    const Words words = matrix.vector<Form::floats>(row, first);
    return std::bit_cast<std::array<float, 4>>(words);
  }
  const Entries two_heads = decoded<Form::shorts>({matrix.vector<Form::shorts>(row, first & ~7)});
  std::array<float, 4> found{};
  for (int at = 0; at < 4; ++at) found[at] = head % 2 == 0 ? two_heads[at] : two_heads[at + 4];
  return found;
}

HALOGNN_HOST_DEVICE inline HeadStatistics statistics_at(const MatrixView& matrix, Count row,
                                                        Count head) {
  const std::array<float, 4> found = four_at(matrix, row, head);
  return {found[0], found[1], found[2], found[3]};
}

// One team's head and task. The form is that of a head's columns in the rows that it gathers.
template <AttentionStep step, bool has_vectors, Form form>
class HeadWalk {
 public:
  HALOGNN_HOST_DEVICE HeadWalk(const AttentionWork& work, Count cell, const Team& team)
      : work_(work),
        walk_(work.walk),
        team_(team),
        index_(walk_.heads == 1 ? cell : cell / walk_.heads),
        head_(static_cast<int>(cell - index_ * walk_.heads)),
        task_(work.tasks[index_]),
        layout_{.columns = work.head_columns,
                .precision = form == Form::shorts ? Precision::mixed : work.precision} {}

  HALOGNN_HOST_DEVICE void run() {
    // A head that is too wide for its team is walked once for each band of its octets.
    for (band_ = 0; band_ < layout_.octets(); band_ += team_.size()) {
      if constexpr (step <= AttentionStep::merge) {
        attend();
      } else {
        go_back();
      }
    }
    if constexpr (step <= AttentionStep::merge) {
      write_side({found_.term, found_.peak, found_.total, 0}, 4, false);
    } else if constexpr (step == AttentionStep::weigh || (by_source && !has_vectors)) {
      const auto [plain, sloped, shares] = team_.sums([&](int lane) { return parts_[lane]; });
      write_side({by_source ? sloped - shares : plain, sloped, shares, 0}, by_source ? 1 : 4,
                 work_.side_results.adds(index_));
    }
  }

 private:
  static constexpr bool by_source = step == AttentionStep::source_gradient;

  struct Edge {
    LocalId other;
    float weight;  // Both are zero for a lane past the batch's end, which repeats the first edge.
    float second_weight;
  };

  [[nodiscard]] constexpr MatrixView own(const MatrixView& matrix) const {
    const MatrixView head = matrix.column_range(head_ * work_.head_columns, work_.head_columns);
    if (form != Form::entries) HALOGNN_ASSUME(head.vector_columns > 0);
    return head;
  }
  [[nodiscard]] constexpr Octet octet(int lane) const { return layout_.octet(band_ + lane); }
  [[nodiscard]] constexpr Count source_of(Count other) const {
    return by_source ? task_.row : other;
  }
  [[nodiscard]] constexpr Count destination_of(Count other) const {
    return by_source ? other : task_.row;
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE Entries vector_at(Octet at) const {
    return load(walk_.vectors.part(head_ * work_.head_columns, work_.head_columns), at);
  }
  [[nodiscard]] HALOGNN_HOST_DEVICE float kept(Count other) const {
    if (!walk_.dropout.active()) return 1;
    return walk_.dropout.factor(edge_key(walk_.dropout, walk_.source_rows[source_of(other)],
                                         walk_.destination_rows[destination_of(other)]),
                                head_);
  }
  // Rounding would carry a GPU's NaN into the sign, and leave a zero.
  [[nodiscard]] constexpr float rounded(float score) const {
    return magnitude_of(score) > infinite_magnitude
               ? score
               : as_stored(score, dropped_bits(work_.precision));
  }

  template <class Visit>
  HALOGNN_HOST_DEVICE void for_each_batch(Visit visit) {
    PerLane<LocalId> upcoming;
    const auto fetch = [&](int done) {
      team_.each([&](int lane) {
        if (done >= task_.size) return;
        const Count at = task_.first + done + (done + lane < task_.size ? lane : 0);
        upcoming[lane] = step == AttentionStep::merge && work_.other_ends.size == 0
                             ? static_cast<LocalId>(at)
                             : work_.other_ends[at];
      });
    };
    fetch(0);
    for (int done = 0; done < task_.size; done += team_.size()) {
      count_ = task_.size - done < team_.size() ? task_.size - done : team_.size();
      team_.each([&](int lane) { edges_[lane] = {upcoming[lane]}; });
      fetch(done + team_.size());
      visit();
    }
  }

  // Calls add(lane, edge, the lane's octet of the row at its other end) for each of the batch.
  template <class Add>
  HALOGNN_HOST_DEVICE void for_each_row(const MatrixView& matrix, Add add) {
    const MatrixView rows = own(matrix);
    for (int first = 0; first < count_; first += rows_in_flight) {
      std::array<Edge, rows_in_flight> edges{};
      for (int at = 0; at < rows_in_flight; ++at) edges[at] = team_.from(edges_, first + at);
      team_.each([&](int lane) {
        std::array<Fetched, rows_in_flight> fetched{};
        for (int at = 0; at < rows_in_flight; ++at)
          fetched[at] = rows.fetch<form>(edges[at].other, octet(lane));
        for (int at = 0; at < rows_in_flight; ++at)
          add(lane, edges[at], decoded<form>(fetched[at]));
      });
    }
  }

  // Each lane gets its edge's sum of term(source, destination, octet) over the whole head.
  template <class Term>
  HALOGNN_HOST_DEVICE PerLane<float> head_sums(Term term) {
    PerLane<float> sums;
    for (int at = 0; at < count_; ++at) {
      const Count other = team_.from(edges_, at).other;
      const float sum = team_.sum(layout_.octets(), [&](int index) {
        return term(source_of(other), destination_of(other), layout_.octet(index));
      });
      team_.each([&](int lane) { sums[lane] = lane == at || at == 0 ? sum : sums[lane]; });
    }
    return sums;
  }

  HALOGNN_HOST_DEVICE PerLane<float> vector_scores() {
    if constexpr (!has_vectors) return {};
    return head_sums([&](Count source, Count destination, Octet at) {
      Entries ends = own(walk_.values).load(source, at);
      add_to(ends, own(walk_.destination_terms).load(destination, at));
      for (float& entry : ends) entry = leaky_relu(entry);
      return dot(ends, vector_at(at));
    });
  }

  HALOGNN_HOST_DEVICE void attend() {
    const MatrixView output = own(work_.results.row_of(index_, task_));
    PerLane<Entries> sums;
    found_ = {};
    if (work_.results.adds(index_)) {
      found_ = statistics_at(work_.side_results.result, task_.row, head_);
      team_.each([&](int lane) { sums[lane] = scaled(output.load(0, octet(lane)), found_.total); });
    }
    if (walk_.destination_terms.columns > 0 && !has_vectors)
      found_.term = walk_.destination_terms(task_.row, head_);
    for_each_batch([&] {
      const float fading = weigh_batch();
      team_.each([&](int lane) { sums[lane] = scaled(sums[lane], fading); });
      for_each_row(walk_.values, [&](int lane, const Edge& edge, const Entries& row) {
        add_to(sums[lane], row, edge.weight);
      });
    });
    const float inverse = found_.total == 0 ? 0 : 1 / found_.total;
    team_.each([&](int lane) { output.store(0, octet(lane), scaled(sums[lane], inverse)); });
  }

  // Adds the batch to the statistics, and returns the factor that a higher peak puts on the past.
  HALOGNN_HOST_DEVICE float weigh_batch() {
    PerLane<float> scores = vector_scores();
    team_.each([&](int lane) {
      Edge& edge = edges_[lane];
      if constexpr (step == AttentionStep::merge) {
        const HeadStatistics part = statistics_at(walk_.source_terms, edge.other, head_);
        scores[lane] = part.peak;
        edge.weight = part.total;
      } else {
        if (!has_vectors)
          scores[lane] = leaky_relu(walk_.source_terms(edge.other, head_) + found_.term);
        scores[lane] = rounded(scores[lane]);
        edge.weight = 1;
      }
    });
    const auto larger = [](float left, float right) { return combine(Reducer::max, left, right); };
    const float peak =
        larger(found_.peak, team_.fold([&](int lane) { return scores[lane]; }, larger));
    const float fading = decay(found_.peak - peak);
    found_.peak = peak;
    found_.total = found_.total * fading + team_.sum([&](int lane) {
      Edge& edge = edges_[lane];
      const float weight = lane < count_ ? edge.weight * decay(scores[lane] - peak) : 0;
      edge.weight = step == AttentionStep::merge ? weight : weight * kept(edge.other);
      return weight;
    });
    return fading;
  }

  // An edge's weight becomes its share after dropout. The second is that times the slope for GAT,
  // and the score's gradient for GATv2.
  HALOGNN_HOST_DEVICE void weigh_batch_again() {
    PerLane<float> scores = vector_scores();
    PerLane<float> dots;
    if constexpr (has_vectors && step != AttentionStep::weigh) {
      dots = head_sums([&](Count source, Count destination, Octet at) {
        return dot(own(walk_.values).load(source, at),
                   own(walk_.output_gradient).load(destination, at));
      });
    }
    team_.each([&](int lane) {
      if (lane >= count_) return;
      Edge& edge = edges_[lane];
      const HeadStatistics known =
          statistics_at(walk_.statistics, destination_of(edge.other), head_);
      const float input =
          has_vectors ? 0 : walk_.source_terms(source_of(edge.other), head_) + known.term;
      const float share = known.share_of(rounded(has_vectors ? scores[lane] : leaky_relu(input)));
      const float factor = kept(edge.other);
      edge.weight = share * factor;
      edge.second_weight = has_vectors
                               ? score_gradient(share, factor, dots[lane], known.mean_gradient)
                               : edge.weight * leaky_slope(input);
      if (band_ == 0)
        parts_[lane][2] += share * leaky_slope(input) * (by_source ? known.mean_gradient : 1);
    });
  }

  HALOGNN_HOST_DEVICE void go_back() {
    constexpr bool weighs = step == AttentionStep::weigh;
    PerLane<Entries> mine;
    PerLane<Entries> sums;
    PerLane<Entries> side_sums;
    const MatrixView& own_rows = weighs      ? walk_.output_gradient
                                 : by_source ? walk_.values
                                             : walk_.destination_terms;
    team_.each([&](int lane) { mine[lane] = own(own_rows).load(task_.row, octet(lane)); });
    for_each_batch([&] {
      weigh_batch_again();
      if constexpr (weighs || by_source) {
        for_each_row(weighs ? walk_.values : walk_.output_gradient,
                     [&](int lane, const Edge& edge, const Entries& row) {
                       const float part = dot(mine[lane], row);
                       if (weighs) parts_[lane][0] += edge.weight * part;
                       if (!has_vectors) parts_[lane][1] += edge.second_weight * part;
                       if (by_source) add_to(sums[lane], row, edge.weight);
                     });
      }
      if constexpr (has_vectors && !weighs) add_score_gradients(mine, sums, side_sums);
    });
    if (!weighs) write(work_.results, sums);
    if (step == AttentionStep::destination_gradient) write(work_.side_results, side_sums);
  }

  HALOGNN_HOST_DEVICE void add_score_gradients(PerLane<Entries>& mine, PerLane<Entries>& sums,
                                               PerLane<Entries>& side_sums) {
    PerLane<Entries> vectors;
    team_.each([&](int lane) { vectors[lane] = vector_at(octet(lane)); });
    for_each_row(by_source ? walk_.destination_terms : walk_.values,
                 [&](int lane, const Edge& edge, const Entries& row) {
                   for (int at = 0; at < Octet::size; ++at) {
                     const float ends = mine[lane][at] + row[at];
                     const float gradient = edge.second_weight * leaky_slope(ends);
                     sums[lane][at] += gradient * vectors[lane][at];
                     side_sums[lane][at] += gradient * ends;
                   }
                 });
  }

  HALOGNN_HOST_DEVICE void write(const TaskResults& to, PerLane<Entries>& sums) const {
    const MatrixView row = own(to.row_of(index_, task_));
    team_.each([&](int lane) {
      if (to.adds(index_)) add_to(sums[lane], row.load(0, octet(lane)));
      row.store(0, octet(lane), sums[lane]);
    });
  }

  HALOGNN_HOST_DEVICE void write_side(const std::array<float, 4>& values, int count,
                                      bool adds) const {
    const MatrixView row = work_.side_results.row_of(index_, task_);
    team_.once([&] {
      for (int at = 0; at < count; ++at) {
        const Count column = head_ * count + at;
        row.set(0, column, adds ? row(0, column) + values[at] : values[at]);
      }
    });
  }

  const AttentionWork& work_;
  const Attention& walk_;
  const Team& team_;
  Count index_;
  int head_;
  Task task_;
  MatrixView layout_;  // It says only which columns of a head make an octet.
  int band_ = 0;
  int count_ = 0;  // The edges in the batch.
  PerLane<Edge> edges_;
  HeadStatistics found_;
  PerLane<std::array<float, 3>> parts_;  // Of the HeadSums.
};

template <AttentionStep step, bool has_vectors, Form form>
struct WalkHeads {
  AttentionWork work;

  HALOGNN_HOST_DEVICE void operator()(Count cell, const Team& team) const {
    HeadWalk<step, has_vectors, form>(work, cell, team).run();
  }
};

struct SettleHeads {
  Attention walk;

  HALOGNN_HOST_DEVICE void operator()(Count row, Count head) const { walk.settle(row, head); }
};

}  // namespace halognn::gpu
