#include "aggregate/cpu/message_slabs.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aggregate/cpu/message_slabs.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {
namespace {

using Line = std::array<float, slab_columns>;

// One slab of a matrix, a row at a time in float32. An absent matrix reads as zeros.
class Lines {
 public:
  Lines(const SlabMatrix& matrix, Count slab)
      : data_(matrix.columns == 0 ? nullptr : static_cast<std::byte*>(matrix.slab(slab).data)),
        row_bytes_(matrix.columns == 0 ? 0 : matrix.width_of(slab) * entry_bytes(matrix.precision)),
        in_place_(matrix.columns > 0 && matrix.precision == Precision::fp32) {}

  // Where a row is worked on. Its values are there once it is read, and stored once it is written.
  HWY_INLINE float* place(Count row) { return in_place_ ? stored<float>(row) : room_.data(); }
  HWY_INLINE float* read(Count row) {
    if (!in_place_ && row_bytes_ > 0) widen(row);
    return place(row);
  }
  HWY_INLINE void write(Count row) {
    if (!in_place_) shorten(row);
  }
  HWY_INLINE void prefetch(Count row) const {
    constexpr Count line_bytes = line_columns * sizeof(float);
#pragma GCC unroll 4
    for (Count at = 0; at < Count{sizeof(Line)}; at += line_bytes) {
      if (at < row_bytes_) __builtin_prefetch(stored<std::byte>(row) + at);
    }
  }

 private:
  template <class Entry>
  [[nodiscard]] Entry* stored(Count row) const {
    return reinterpret_cast<Entry*>(data_ + row * row_bytes_);
  }
  HWY_NOINLINE void widen(Count row) {
    for (Count at = 0; 2 * at < row_bytes_; at += lanes)
      store(load(stored<Bf16>(row) + at), &room_[at]);
  }
  HWY_NOINLINE void shorten(Count row) const {
    for (Count at = 0; 2 * at < row_bytes_; at += lanes)
      store(load(&room_[at]), stored<Bf16>(row) + at);
  }

  alignas(64) Line room_{};
  std::byte* data_;
  Count row_bytes_;
  bool in_place_;
};

// Between an edge's factors and the slab's columns.
class HeadColumns {
 public:
  HeadColumns(Count heads, Count columns, Count first_column)
      : width_(std::min(slab_columns, columns - first_column)),
        whole_vectors_(heads <= 1 || columns / heads % lanes == 0),
        continues_(heads > 0 && first_column % (columns / heads) != 0) {
    for (Count at = 0; at < width_; ++at) head_at_[at] = (first_column + at) * heads / columns;
  }

  HWY_NOINLINE void spread(const float* factors, float* line) const {
    if (whole_vectors_) {
      for (Count at = 0; at < width_; at += lanes)
        store(hn::Set(Floats(), factors[head_at_[at]]), line + at);
    } else {
      for (Count at = 0; at < width_; ++at) line[at] = factors[head_at_[at]];
    }
  }

  // The line's padding must be zero.
  HWY_NOINLINE void add_up(const float* line, float* factors) const {
    for (Count at = 0; at < width_;) {
      const Count head = head_at_[at];
      float sum = at == 0 && continues_ ? factors[head] : 0;
      if (whole_vectors_) {
        Vector sums = hn::Zero(Floats());
        for (; at < width_ && head_at_[at] == head; at += lanes)
          sums = hn::Add(sums, load(line + at));
        sum += hn::GetLane(hn::SumOfLanes(Floats(), sums));
      }
      for (; at < width_ && head_at_[at] == head; ++at) sum += line[at];
      factors[head] = sum;
    }
  }

  [[nodiscard]] Count width() const { return width_; }

 private:
  Count width_;
  bool whole_vectors_;
  bool continues_;  // The first head began in an earlier slab.
  std::array<Count, slab_columns> head_at_{};
};

struct SlabWalk {
  const Csr& rows;
  EdgeOrder<const LocalId*, const Count*> order;
  const SlabMessageWalk& walk;
  HeadColumns heads;
  Lines sources;
  Lines edge_vectors;
  Lines extremes;
  Lines gradient;
  Lines result;
};

// The rule's formulas are scalar, so the compiler vectorises them, padding and all.
template <MessageRule rule>
HWY_INLINE void take_terms(const float* source, const float* edge, const float* extreme,
                           const float* gradient, float* totals, Count width,
                           std::uint32_t dropped) {
#pragma GCC unroll 1
  for (Count first = 0; first < width; first += line_columns) {
#pragma omp simd
    for (Count lane = 0; lane < line_columns; ++lane) {
      const Count at = first + lane;
      const float term = rule.term(source[at], edge[at], extreme[at], gradient[at], dropped);
      totals[at] =
          rule.step == MessageStep::edge_gradient ? term : combine(rule.fold(), totals[at], term);
    }
  }
}

template <MessageRule rule>
[[gnu::flatten]] void walk_rows(SlabWalk& slab, Count first, Count end) {
  constexpr Count edges_ahead = 16;
  constexpr bool by_source = rule.step == MessageStep::source_gradient;
  constexpr bool by_edge = rule.step == MessageStep::edge_gradient;
  auto& [rows, order, walk, columns, sources, edge_vectors, extremes, gradient, result] = slab;
  const Count heads = walk.heads;
  const Count width = columns.width();
  const std::uint32_t dropped = dropped_bits(walk.extremes.precision);
  const Count last_edge = rows.size() - 1;
  const auto clear_padding = [width](float* line) {
    for (Count at = width; at % line_columns != 0; ++at) line[at] = 0;
  };
  alignas(64) Line factors{};
  alignas(64) Line terms{};
  for (Count row = first; row < end; ++row) {
    float* totals = by_edge ? terms.data() : walk.accumulate ? result.read(row) : result.place(row);
    if (!by_edge && !walk.accumulate) std::fill_n(totals, width, identity_of(rule.fold()));
    for (Count at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
      const Count later = std::min(at + edges_ahead, last_edge);
      (by_source ? gradient : sources).prefetch(order.other_ends[later]);
      if (by_source && rule.reads_extremes()) extremes.prefetch(order.other_ends[later]);
      if (by_source && rule.combines != Operator::copy_source) {
        edge_vectors.prefetch(order.numbers[later]);
        __builtin_prefetch(walk.edge_factors.data() + order.numbers[later] * heads);
      }
      const Count edge = by_source ? order.numbers[at] : order.first_edge + at;
      const Count source = by_source ? row : order.other_ends[at];
      const Count destination = by_source ? order.other_ends[at] : row;
      // Otherwise the slope is the same for any factor.
      constexpr bool reads_factors =
          !by_edge || rule.reads_extremes() || rule.combines == Operator::div;
      if (reads_factors && heads > 0)
        columns.spread(&walk.edge_factors[edge * heads], factors.data());
      if (by_edge && heads == 0) totals = result.place(edge);
      take_terms<rule>(sources.read(source), heads > 0 ? factors.data() : edge_vectors.read(edge),
                       extremes.read(destination), gradient.read(destination), totals, width,
                       dropped);
      if (!by_edge) continue;
      clear_padding(totals);
      heads > 0 ? columns.add_up(totals, &walk.factor_gradient[edge * heads]) : result.write(edge);
    }
    if (by_edge) continue;
    clear_padding(totals);
    result.write(row);
  }
}

constexpr std::size_t operators = operator_names.size();
constexpr std::size_t reducers = reducer_names.size();
constexpr std::size_t steps = 4;

// Rules that do the same arithmetic share their code.
constexpr MessageRule rule_at(std::size_t index) {
  MessageRule rule{static_cast<MessageStep>(index / reducers / operators),
                   static_cast<Operator>(index / reducers % operators),
                   static_cast<Reducer>(index % reducers)};
  if (!picks_one(rule.reducer)) rule.reducer = Reducer::sum;
  if (rule.reads_extremes() || rule.step == MessageStep::count_ties) rule.reducer = Reducer::max;
  return rule;
}

template <std::size_t... index>
constexpr auto all_walks(std::index_sequence<index...> /*indices*/) {
  return std::array{walk_rows<rule_at(index)>...};
}

void walk_slab(const EdgeSet& edges, const SlabMessageWalk& walk, Count slab, Count first,
               Count end) {
  static constexpr auto by_rule =
      all_walks(std::make_index_sequence<steps * operators * reducers>());
  const auto number = [](auto value) { return static_cast<std::size_t>(value); };
  const MessageRule& rule = walk.rule;
  const Count columns = std::max(walk.result.columns, walk.output_gradient.columns);
  const Csr& rows = edges.in_order(walk.by_source());
  SlabWalk one{
      rows,
      {rows.entries.data(), edges.outgoing_edges.data(), edges.first_edge, walk.by_source()},
      walk,
      {walk.heads, columns, slab * slab_columns},
      {walk.sources, slab},
      {walk.edge_vectors, slab},
      {walk.extremes, slab},
      {walk.output_gradient, slab},
      {walk.result, slab}};
  by_rule.at((number(rule.step) * operators + number(rule.combines)) * reducers +
             number(rule.reducer))(one, first, end);
}

}  // namespace
}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halognn {

HWY_EXPORT(walk_slab);

void walk_message_slab(const EdgeSet& edges, const SlabMessageWalk& walk, Count slab, Count first,
                       Count end) {
  HWY_DYNAMIC_DISPATCH(walk_slab)(edges, walk, slab, first, end);
}

}  // namespace halognn
#endif
