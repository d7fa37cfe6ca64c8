// A thread takes the edges in batches, across the ends of rows. It first weighs a batch, and then
// sums the other ends' rows for each segment of it.
#include "aggregate/cpu/attention.h"

#include <deque>

#include "base/shared_tasks.h"

// Highway compiles the rest of this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/attention.cpp"
#include <hwy/foreach_target.h>

#include "aggregate/cpu/edge_weights-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

template <class Entry, bool has_one_head>
class alignas(128) RowWalk {
 public:
  RowWalk(const Csr& edges, const SlabAttentionWalk& walk, const OtherEnds& others)
      : edges_(edges), walk_(walk), weights_(walk, columns_, others) {
    segments_.reserve(most_segments);
  }

  [[gnu::flatten]] void visit(Count row, Count end) {
    const bool only_adds =
        walk_.accumulate && (walk_.accumulate_side || walk_.side_result.columns == 0);
    for (Count first = edges_.offsets[row]; row < end; first += batch_.size) {
      const Count stop = first + weights_.most_edges();
      Count at = first;
      for (segments_.clear(); row < end && at < stop && segments_.size() < most_segments;) {
        const Count next = std::min(stop, edges_.offsets[row + 1]);
        const bool ends = next == edges_.offsets[row + 1];
        if (next > at || !only_adds)
          segments_.push_back({row, at - first, next - at, at == edges_.offsets[row], ends});
        at = next;
        row += ends ? 1 : 0;
      }
      batch_ = {edges_.entries.data() + first, at - first, edges_.size() - 1 - first};
      visit_batch();
    }
  }

 private:
  static constexpr std::size_t most_segments = 256;

  void visit_batch() {
    weights_.start(batch_, segments_);
    if (walk_.step <= AttentionStep::merge) {
      weights_.weigh_forward(segments_);
      for (const Segment& segment : segments_) attend(segment);
      return;
    }
    walk_.has_vectors() ? weights_.template weigh_backward<true>()
                        : weights_.template weigh_backward<false>();
    const bool sums_twice = walk_.step == AttentionStep::weigh || !walk_.has_vectors();
    for (const Segment& segment : segments_) {
      if (segment.starts_row) clear_sums();
      sums_twice ? sum_twice(segment) : sum_score_gradients(segment);
      if (segment.ends_row) write_gradients(segment.row);
    }
  }

  void clear_sums() const {
    sums_.clear();
    second_sums_.clear();
    totals_.clear();
  }

  [[nodiscard]] Count heads() const { return weights_.heads(); }

  template <std::size_t kinds, class Term>
  void add_rows(const SlabMatrix& others, const Segment& segment,
                std::array<const float*, kinds> weights, Term term) const {
    std::array<float*, kinds> sums{sums_.data()};
    if constexpr (kinds == 2) sums[1] = second_sums_.data();
    for (const float*& each : weights) each += segment.first * heads();
    columns_.add_rows<Entry>(others, batch_.part(segment.first, segment.size), weights, sums, term);
  }
  static Vector as_it_is(std::size_t /*kind*/, Count /*column*/, Vector row) { return row; }

  // `side_` and the second sums have the statistics and the output of the row's earlier edges.
  void attend(const Segment& segment) const {
    if (segment.starts_row && walk_.accumulate) {
      read_row<Entry>(walk_.side_result, segment.row, side_.data());
      read_row<Entry>(walk_.result, segment.row, second_sums_.data());
    }
    prefetch_row<Entry>(walk_.result, segment.row);
    const bool has_past = !segment.starts_row || walk_.accumulate;
    sums_.clear();
    totals_.clear();
    weights_.add_shares(segment, totals_.data());
    add_rows<1>(walk_.values, segment, {weights_.weights.data()}, as_it_is);
    const bool has_terms = !walk_.has_vectors() && walk_.destination_terms.columns > 0;
    if (has_terms) read_row<Entry>(walk_.destination_terms, segment.row, terms_.data());
    for (Count head = 0; head < heads(); ++head) {
      float* four = &side_[head * HeadStatistics::columns];
      float peak =
          segment.size > 0 ? weights_.peaks[segment.first * heads() + head] : HeadStatistics{}.peak;
      float own = 1;
      float past = 0;
      if (has_past) {
        own = decay(std::min(peak - four[1], 0.0F));
        past = decay(std::min(four[1] - peak, 0.0F)) * four[2];
        peak = std::max(peak, four[1]);
      }
      const float total = own * totals_[head] + past;
      factors_[head] = total == 0 ? 0 : own / total;
      totals_[head] = total == 0 ? 0 : past / total;
      std::ranges::copy(std::array{has_terms ? terms_[head] : 0, peak, total, 0.0F}, four);
    }
    columns_.scale(sums_.data(), factors_.data());
    if (has_past) columns_.scale(second_sums_.data(), totals_.data());
    for (Count at = 0; at < columns_.padded(); at += lanes) {
      const Vector own = load(&sums_[at]);
      store(has_past ? hn::Add(own, load(&second_sums_[at])) : own, &second_sums_[at]);
    }
    if (!segment.ends_row) return;
    write_row<Entry>(walk_.result, segment.row, second_sums_.data(), false);
    write_row<Entry>(walk_.side_result, segment.row, side_.data(), false);
  }

  void sum_twice(const Segment& segment) const {
    prefetch_row<Entry>(walk_.by_source() ? walk_.values : walk_.output_gradient, segment.row);
    prefetch_row<Entry>(walk_.result, segment.row);
    weights_.add_shares(segment, totals_.data());
    add_rows<2>(walk_.by_source() ? walk_.output_gradient : walk_.values, segment,
                {weights_.weights.data(), weights_.second_weights.data()}, as_it_is);
  }

  void sum_score_gradients(const Segment& segment) const {
    const bool by_source = walk_.by_source();
    read_row<Entry>(by_source ? walk_.values : walk_.destination_terms, segment.row, terms_.data());
    if (by_source) add_rows<1>(walk_.output_gradient, segment, {weights_.weights.data()}, as_it_is);
    const float* gradients = weights_.second_weights.data();
    add_rows<2>(by_source ? walk_.destination_terms : walk_.values, segment, {gradients, gradients},
                [own = terms_.data(), vectors = weights_.vectors.data()](
                    std::size_t kind, Count column, Vector other) HWY_ATTR {
                  const Vector ends = hn::Add(other, load(own + column));
                  return hn::Mul(leaky_slopes(ends), kind == 0 ? load(vectors + column) : ends);
                });
  }

  // Sets the factors.
  void find_head_dots(const SlabMatrix& matrix, Count row, const RoomyArray& sums) const {
    for_each_vector<Entry>(matrix, row, [&](Count column, Entry* entries) HWY_ATTR {
      store(hn::Mul(load(entries), load(&sums[column])), &terms_[column]);
    });
    columns_.add_up(terms_.data(), factors_.data());
  }

  void write_gradients(Count row) const {
    const float* side = second_sums_.data();
    if (walk_.step == AttentionStep::weigh) {
      for (const Count kind : {0, 1}) {
        find_head_dots(walk_.output_gradient, row, kind == 0 ? sums_ : second_sums_);
        for (Count head = 0; head < heads(); ++head) {
          side_[head * HeadStatistics::columns + kind] = factors_[head];
          side_[head * HeadStatistics::columns + 2] = totals_[head];
        }
      }
      side = side_.data();
    } else if (!walk_.has_vectors()) {
      find_head_dots(walk_.values, row, second_sums_);
      for (Count head = 0; head < heads(); ++head) factors_[head] -= totals_[head];
      side = factors_.data();
    }
    write_row<Entry>(walk_.result, row, sums_.data(), walk_.accumulate);
    write_row<Entry>(walk_.side_result, row, side, walk_.accumulate_side);
  }

  const Csr& edges_;
  const SlabAttentionWalk& walk_;
  HeadColumns columns_{walk_.heads, walk_.values.columns};
  EdgeWeights<Entry, has_one_head> weights_;
  EdgeRun batch_{};
  std::vector<Segment> segments_;
  RoomyArray sums_{walk_.values.columns};
  RoomyArray second_sums_{walk_.values.columns};
  RoomyArray terms_{walk_.values.columns};
  RoomyArray totals_{walk_.heads};
  RoomyArray factors_{walk_.heads};
  RoomyArray side_{walk_.heads * HeadStatistics::columns};
};

template <class Entry, bool has_one_head>
void walk_rows(const Csr& edges, const SlabAttentionWalk& walk) {
  constexpr Count task_rows = 512;
  const OtherEnds others(walk);
  std::deque<RowWalk<Entry, has_one_head>> walks;
  for (int thread = 0; thread < omp_get_max_threads(); ++thread)
    walks.emplace_back(edges, walk, others);
  share_rows(edges.rows(), task_rows, [&](Count first, Count end) HWY_ATTR {
    walks[omp_get_thread_num()].visit(first, end);
  });
}

void walk_attention_rows(const Csr& edges, const SlabAttentionWalk& walk) {
  if (walk.values.precision == Precision::fp32)
    return (walk.heads == 1 ? walk_rows<float, true> : walk_rows<float, false>)(edges, walk);
  (walk.heads == 1 ? walk_rows<Bf16, true> : walk_rows<Bf16, false>)(edges, walk);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(walk_attention_rows);

void walk_attention(const EdgeSet& edges, const SlabAttentionWalk& walk) {
  if (walk.step != AttentionStep::settle)
    return HWY_DYNAMIC_DISPATCH(walk_attention_rows)(edges.in_order(walk.by_source()), walk);
  share_rows(walk.values.rows, 1024, [&](Count first, Count end) {
    for (Count row = first; row < end; ++row) {
      for (Count head = 0; head < walk.heads; ++head) walk.settle(row, head);
    }
  });
}

}  // namespace halognn
#endif
