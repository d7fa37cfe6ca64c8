// Weighs a batch of edges for attention. It has a value for each edge and head, in flat arrays that
// stay in the cache. Highway includes it once for each instruction set.
#if defined(HALOGNN_EDGE_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HALOGNN_EDGE_WEIGHTS_INL
#undef HALOGNN_EDGE_WEIGHTS_INL
#else
#define HALOGNN_EDGE_WEIGHTS_INL
#endif

#include <cstring>
#include <tuple>

#include "aggregate/cpu/attention.h"
#include "aggregate/cpu/head_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {

HWY_INLINE Vector leaky_slopes(Vector inputs) {
  return hn::IfThenElse(hn::Gt(inputs, hn::Zero(Floats())), hn::Set(Floats(), leaky_slope(1)),
                        hn::Set(Floats(), leaky_slope(-1)));
}

// The compiler vectorises the shared formulas, a line at a time.
template <class Visit>
HWY_INLINE void for_each_in_lines(Count size, Visit visit) {
  const Count padded = round_up(size, line_columns);
#pragma omp simd
  for (Count at = 0; at < padded; ++at) visit(at);
}

// With one head, what a walk needs of an edge's other end, beside its row. In the matrices each
// part would cost a cache line.
struct OtherEnds {
  explicit OtherEnds(const SlabAttentionWalk& walk)
      : matrix(walk.by_source() ? walk.statistics : walk.source_terms),
        keys(walk.by_source() ? walk.destination_rows : walk.source_rows),
        rows(walk.heads == 1 ? (walk.by_source() ? walk.statistics : walk.values).rows : 0),
        stride(key_floats + matrix.columns),
        memory(rows * stride) {
#pragma omp parallel for schedule(static) if (rows > 4096)
    for (Count row = 0; row < rows; ++row) {
      float* record = memory.data() + row * stride;
      if (walk.dropout.active()) std::memcpy(record, &keys[row], sizeof keys[row]);
      for (Count at = 0; at < matrix.columns; ++at) record[key_floats + at] = matrix(row, at);
    }
  }

  static constexpr Count key_floats = 2;

  SlabMatrix matrix;
  std::span<const GlobalId> keys;
  Count rows;
  Count stride;
  Workspace memory;
};

// The edges of one row that are in a batch.
struct Segment {
  Count row;
  Count first;  // In the batch.
  Count size;
  bool starts_row;
  bool ends_row;
};

template <class Entry, bool has_one_head>
class EdgeWeights {
 public:
  EdgeWeights(const SlabAttentionWalk& walk, const HeadColumns& columns, const OtherEnds& others)
      : walk_(walk),
        columns_(columns),
        others_(others),
        vectors(walk.values.columns),
        terms_(walk.values.columns) {
    std::ranges::copy(walk.vectors, vectors.data());
  }

  [[nodiscard]] Count heads() const { return has_one_head ? 1 : walk_.heads; }
  [[nodiscard]] Count most_edges() const { return std::max<Count>(512 / heads(), 16); }

  void start(const EdgeRun& edges, std::span<const Segment> segments) {
    edges_ = edges;
    for (const Segment& each : segments) {
      for (Count at = 0; at < each.size; at += lanes)
        hn::StoreU(hn::Set(Ints(), static_cast<LocalId>(each.row)), Ints(),
                   &rows_[each.first + at]);
    }
    draw_dropout();
  }

  // A share is exp(score - its segment's peak), and a weight is that after dropout.
  void weigh_forward(std::span<const Segment> segments) {
    find_scores();
    for (const Segment& each : segments) {
      float* const scores = scores_.data() + each.first * heads();
      float* const own_peaks = peaks.data() + each.first * heads();
      for (Count head = 0; head < heads(); head += head_lanes) {
        auto peak = hn::Set(Heads(), HeadStatistics{}.peak);
        for (Count edge = 0; edge < each.size; ++edge)
          peak = hn::Max(peak, hn::LoadU(Heads(), scores + edge * heads() + head));
        hn::StoreU(peak, Heads(), terms_.data() + head);
      }
      for (Count edge = 0; edge < each.size; ++edge)
        copy_heads(terms_.data(), own_peaks + edge * heads());
    }
    for_each_value([=, scores = scores_.data(), peak = peaks.data(), kept = kept_.data(),
                    share = shares.data(), weight = weights.data()](Count at) {
      share[at] *= decay(scores[at] - peak[at]);
      weight[at] = share[at] * kept[at];
    });
  }

  // The second weight is the first times the slope for GAT, and the score's gradient for GATv2.
  // GAT's shares are sloped too, and by source they are times the mean gradient.
  template <bool has_vectors>
  void weigh_backward() {
    const bool by_source = walk_.by_source();
    has_vectors ? find_vector_scores() : gather<1>(walk_.source_terms, sources(), scores_.data());
    if (has_vectors && walk_.step != AttentionStep::weigh) {
      find_dots(walk_.output_gradient, peaks.data(),
                [](Count, Vector source, Vector gradient)
                    HWY_ATTR { return hn::Mul(source, gradient); });
    }
    gather<HeadStatistics::columns>(walk_.statistics, destinations(), known_.data());
    for_each_value([=, scores = scores_.data(), known = known_.data(), kept = kept_.data(),
                    dots = peaks.data(), share_of = shares.data(), first = weights.data(),
                    second = second_weights.data()](Count at) {
      const float* four = known + at * HeadStatistics::columns;
      const float mean = four[3];
      const float input = scores[at] + four[0];
      const float share = HeadStatistics{0, four[1], four[2]}.share_of(
          as_stored(has_vectors ? scores[at] : leaky_relu(input), dropped));
      first[at] = share * kept[at];
      second[at] = has_vectors ? score_gradient(share, kept[at], dots[at], mean)
                               : share * kept[at] * leaky_slope(input);
      share_of[at] = share * leaky_slope(input) * (by_source ? mean : 1);
    });
  }

  void add_shares(const Segment& segment, float* totals) const {
    const float* own = shares.data() + segment.first * heads();
    for (Count head = 0; head < heads(); head += head_lanes) {
      auto total = hn::LoadU(Heads(), totals + head);
      for (Count edge = 0; edge < segment.size; ++edge)
        total = hn::Add(total, hn::LoadU(Heads(), own + edge * heads() + head));
      hn::StoreU(total, Heads(), totals + head);
    }
  }

 private:
  using Heads = hn::CappedTag<float, has_one_head ? 1 : line_columns>;
  static constexpr Count head_lanes = hn::MaxLanes(Heads());
  static constexpr std::uint32_t dropped =
      dropped_bits(std::is_same_v<Entry, float> ? Precision::fp32 : Precision::mixed);

  [[nodiscard]] const LocalId* sources() const {
    return walk_.by_source() ? rows_.data() : edges_.others;
  }
  [[nodiscard]] const LocalId* destinations() const {
    return walk_.by_source() ? edges_.others : rows_.data();
  }

  template <class Visit>
  void for_each_value(Visit visit) const {
    for_each_in_lines(edges_.size * heads(), visit);
  }

  // It may write past the last head.
  void copy_heads(const float* from, float* to) const {
    for (Count head = 0; head < heads(); head += head_lanes)
      hn::StoreU(hn::LoadU(Heads(), from + head), Heads(), to + head);
  }

  // Copies a row for each edge, with `width` columns for each head.
  template <Count width>
  void gather(const SlabMatrix& matrix, const LocalId* rows, float* to) const {
    const Count size = edges_.size;
    if (has_one_head && rows == edges_.others) {
      copy_records<width * sizeof(float)>(OtherEnds::key_floats, to);
    } else if (has_one_head) {
      const Entry* all = matrix.slab(0).row<Entry>(0);
      for (Count edge = 0; edge < size; ++edge) {
        const Entry* row = all + rows[edge] * line_columns;
#pragma GCC unroll 4
        for (Count at = 0; at < width; ++at) to[edge * width + at] = widened(row[at]);
      }
    } else {
      for (Count edge = 0; edge < size; ++edge)
        read_row<Entry>(matrix, rows[edge], to + edge * matrix.columns);
    }
  }
  template <std::size_t bytes>
  void copy_records(Count offset, void* to) const {
    const float* records = others_.memory.data() + offset;
    const LocalId* rows = edges_.others;
    for (Count edge = 0, size = edges_.size, stride = others_.stride; edge < size; ++edge)
      std::memcpy(static_cast<char*>(to) + edge * bytes, records + rows[edge] * stride, bytes);
  }
  static float widened(float entry) { return entry; }
  static float widened(Bf16 entry) { return from_bf16(entry); }

  void draw_dropout() {
    float* const kept = kept_.data();
    const Dropout dropout = walk_.dropout;
    if (!dropout.active() || walk_.step == AttentionStep::merge)
      return for_each_value([=](Count at) { kept[at] = 1; });
    std::uint64_t* const keys = keys_.data();
    std::uint64_t* const source_keys = keys + keys_.size() / 2;
    for (const auto& [to, ends, rows] :
         {std::tuple(keys, destinations(), walk_.destination_rows.data()),
          std::tuple(source_keys, sources(), walk_.source_rows.data())}) {
      if (has_one_head && ends == edges_.others) {
        copy_records<sizeof *to>(0, to);
      } else {
        for (Count edge = 0, size = edges_.size; edge < size; ++edge) to[edge] = rows[ends[edge]];
      }
    }
    for_each_in_lines(edges_.size, [=](Count edge) {
      keys[edge] = edge_key(dropout, source_keys[edge], keys[edge]);
      if (has_one_head) kept[edge] = dropout.factor(keys[edge], 0);
    });
    for (Count edge = 0; edge < edges_.size && !has_one_head; ++edge) {
      for_each_in_lines(heads(), [=, own = kept + edge * heads(), key = keys[edge]](Count head) {
        own[head] = dropout.factor(key, head);
      });
    }
  }

  // Each edge's sums over the heads' columns of term(column, source's values, destination's row).
  template <class Term>
  void find_dots(const SlabMatrix& at_destinations, float* found, Term term) const {
    const SlabMatrix& at_others = walk_.by_source() ? at_destinations : walk_.values;
    for (Count edge = 0; edge < edges_.size; ++edge) {
      Vector total = hn::Zero(Floats());
      for (Count slab = 0; slab < at_others.slab_count(); ++slab) {
        const Slab ahead = at_others.slab(slab);
        const Entry* later = ahead.row<Entry>(edges_.ahead_of(edge));
        const Entry* source = walk_.values.slab(slab).row<Entry>(sources()[edge]);
        const Entry* destination = at_destinations.slab(slab).row<Entry>(destinations()[edge]);
        for (Count at = 0; at < ahead.width; at += lanes) {
          __builtin_prefetch(later + at);
          const Vector part =
              term(ahead.first_column + at, load(source + at), load(destination + at));
          if (has_one_head) total = hn::Add(total, part);
          if (!has_one_head) store_unaligned(part, terms_.data() + ahead.first_column + at);
        }
      }
      if (has_one_head) found[edge] = hn::GetLane(hn::SumOfLanes(Floats(), total));
      if (!has_one_head) columns_.add_up(terms_.data(), found + edge * heads());
    }
  }

  void find_vector_scores() const {
    find_dots(walk_.destination_terms, scores_.data(),
              [own = vectors.data()](Count column, Vector source, Vector destination) HWY_ATTR {
                const Vector ends = hn::Add(source, destination);
                return hn::Mul(hn::Mul(ends, leaky_slopes(ends)), load(own + column));
              });
  }

  // An edge counts as many times as its share says, which is once unless it is a merged output.
  void find_scores() const {
    float* const scores = scores_.data();
    float* const counts = shares.data();
    const float* const known = known_.data();
    if (walk_.step == AttentionStep::merge) {
      gather<HeadStatistics::columns>(walk_.source_terms, sources(), known_.data());
      return for_each_value([=](Count at) {
        scores[at] = known[at * HeadStatistics::columns + 1];
        counts[at] = known[at * HeadStatistics::columns + 2];
      });
    }
    if (walk_.has_vectors()) {
      find_vector_scores();
    } else {
      gather<1>(walk_.source_terms, sources(), scores);
      gather<1>(walk_.destination_terms, destinations(), known_.data());
      for_each_value([=](Count at) { scores[at] = leaky_relu(scores[at] + known[at]); });
    }
    for_each_value([=](Count at) {
      scores[at] = as_stored(scores[at], dropped);
      counts[at] = 1;
    });
  }

  const SlabAttentionWalk& walk_;
  const HeadColumns& columns_;
  const OtherEnds& others_;
  EdgeRun edges_{};
  Count values_ = most_edges() * heads();
  std::vector<LocalId> rows_ = std::vector<LocalId>(most_edges() + line_columns);
  std::vector<std::uint64_t> keys_ = std::vector<std::uint64_t>(2 * rows_.size());
  RoomyArray scores_{values_};
  RoomyArray kept_{values_};
  RoomyArray known_{(values_ + line_columns) * HeadStatistics::columns};

 public:
  RoomyArray vectors;
  RoomyArray peaks{values_};
  RoomyArray shares{values_};
  RoomyArray weights{values_};
  RoomyArray second_weights{values_};

 private:
  RoomyArray terms_;
};

}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
