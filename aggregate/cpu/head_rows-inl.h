// Vector work on rows whose columns are shared among heads. Highway includes it once for each
// instruction set.
#if defined(HALOGNN_HEAD_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HALOGNN_HEAD_ROWS_INL
#undef HALOGNN_HEAD_ROWS_INL
#else
#define HALOGNN_HEAD_ROWS_INL
#endif

#include <array>
#include <vector>

#include "base/memory/workspace.h"
#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace halognn::HWY_NAMESPACE {

// Calls visit(column, address) for each vector of a row, padding included.
template <class Entry, class Visit>
HWY_INLINE void for_each_vector(const SlabMatrix& matrix, Count row, Visit visit) {
  auto* slab = static_cast<Entry*>(matrix.data);
  for (Count first = 0; first < matrix.columns; first += slab_columns) {
    const Count width = std::min(slab_columns, (matrix.columns - first + 15) & ~15);
    for (Count at = 0; at < width; at += lanes) visit(first + at, slab + row * width + at);
    slab += matrix.rows * slab_columns;
  }
}

HWY_INLINE void store_unaligned(Vector values, float* to) { hn::StoreU(values, Floats(), to); }

// It writes the padding too.
template <class Entry>
HWY_INLINE void read_row(const SlabMatrix& matrix, Count row, float* to) {
  for_each_vector<Entry>(matrix, row, [&](Count column, Entry* from) HWY_ATTR {
    store_unaligned(load(from), to + column);
  });
}

template <class Entry>
HWY_INLINE void write_row(const SlabMatrix& matrix, Count row, const float* from, bool adds) {
  for_each_vector<Entry>(matrix, row, [&](Count column, Entry* to) HWY_ATTR {
    const Vector own = hn::IfThenElseZero(
        hn::FirstN(Floats(), std::max<Count>(matrix.columns - column, 0)), load(from + column));
    store(adds ? hn::Add(own, load(to)) : own, to);
  });
}

template <class Entry>
HWY_INLINE void prefetch_row(const SlabMatrix& matrix, Count row) {
  for_each_vector<Entry>(matrix, row, [](Count /*column*/, Entry* at) {
    __builtin_prefetch(at);
    asm volatile("");  // GCC drops a loop that does nothing but prefetch.
  });
}

// It starts as zeros, and has room for what whole vectors read and write past its end.
class RoomyArray {
 public:
  explicit RoomyArray(Count size)
      : size_(round_up(size, line_columns)), memory_(size_ + 2 * line_columns) {
    std::fill_n(data(), size_ + 2 * line_columns, 0.0F);
  }

  [[nodiscard]] float* data() const { return memory_.data(); }
  float& operator[](Count at) const { return data()[at]; }
  HWY_INLINE void clear() const {
    for (Count at = 0; at < size_; at += lanes) store(hn::Zero(Floats()), opaque(data() + at));
  }

 private:
  Count size_;
  Workspace memory_;
};

// Some neighbouring edges. `others` goes on to the last edge of all the rows, for prefetching.
struct EdgeRun {
  const LocalId* others;
  Count size;
  Count last;

  [[nodiscard]] Count ahead_of(Count edge) const { return others[std::min(edge + 16, last)]; }
  [[nodiscard]] EdgeRun part(Count first, Count count) const {
    return {others + first, count, last - first};
  }
};

// Work on a row, head by head. The rows and factors that it takes must be in a RoomyArray.
class HeadColumns {
 public:
  HeadColumns(Count heads, Count columns)
      : heads_(heads), each_(columns / heads), padded_(round_up(columns, line_columns)) {
    for (Count column = 0; column < padded_; ++column)
      head_of_.push_back(narrow<std::int32_t>(std::min(column / each_, heads - 1)));
  }

  [[nodiscard]] Count padded() const { return padded_; }

  // Each lane gets its column's head's value.
  HWY_INLINE Vector spread(const float* values, Count column) const {
    if (heads_ == 1) return hn::Set(Floats(), values[0]);
    return hn::TableLookupLanes(load(values + head_of_[column]), places_at(column));
  }
  HWY_INLINE void scale(float* row, const float* factors) const {
    for (Count at = 0; at < padded_; at += lanes)
      store_unaligned(hn::Mul(load(row + at), spread(factors, at)), row + at);
  }

  // The row's padding must be zero.
  HWY_INLINE void add_up(const float* row, float* sums) const {
    const Count run = heads_ == 1 ? padded_ : each_;
    for (Count head = 0; head < heads_; ++head, row += run) {
      Vector sum = hn::Zero(Floats());
      for (Count at = 0; at < run; at += lanes)
        sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(Floats(), run - at), load(row + at)));
      sums[head] = hn::GetLane(hn::SumOfLanes(Floats(), sum));
    }
  }

  // For each kind, adds up weight * term(kind, column, the other end's row) over the edges. Each
  // edge has a weight for each head.
  template <class Entry, std::size_t kinds, class Term>
  HWY_INLINE void add_rows(const SlabMatrix& matrix, const EdgeRun& edges,
                           std::array<const float*, kinds> weights, std::array<float*, kinds> sums,
                           Term term) const {
    for (Count first = 0; first < padded_; first += 4 * lanes) {
      const Count vectors = std::min<Count>(4, (padded_ - first) / lanes);
      const Slab slab = matrix.slab(first / slab_columns);
      const Group<Entry, kinds> group{
          slab.row<Entry>(0) + first % slab_columns, slab.width, first, edges, weights, sums};
      if (vectors == 4 && head_of_[first] == head_of_[first + 4 * lanes - 1]) {
        add_group<4, true>(group, term);
      } else {
        (vectors == 4   ? add_group<4, false>(group, term)
         : vectors == 3 ? add_group<3, false>(group, term)
         : vectors == 2 ? add_group<2, false>(group, term)
                        : add_group<1, false>(group, term));
      }
    }
  }

 private:
  // A few vectors of every row, whose sums fit in registers.
  template <class Entry, std::size_t kinds>
  struct Group {
    const Entry* rows;
    Count stride;
    Count first;
    EdgeRun edges;
    std::array<const float*, kinds> weights;
    std::array<float*, kinds> sums;
  };

  using Places = decltype(hn::IndicesFromVec(Floats(), hn::Zero(Ints())));

  // Each lane's head, counted from the first lane's.
  [[nodiscard]] HWY_INLINE Places places_at(Count column) const {
    return hn::IndicesFromVec(
        Floats(), hn::Sub(hn::LoadU(Ints(), &head_of_[column]), hn::Set(Ints(), head_of_[column])));
  }

  template <Count vectors, bool has_one_head, class Entry, std::size_t kinds, class Term>
  HWY_INLINE void add_group(const Group<Entry, kinds>& group, Term term) const {
    const auto each = [&](auto visit) HWY_ATTR {
#pragma GCC unroll 4
      for (Count at = 0; at < vectors; ++at) {
#pragma GCC unroll 2
        for (std::size_t kind = 0; kind < kinds; ++kind) visit(kind, at, group.first + at * lanes);
      }
    };
    std::array<std::array<Vector, vectors>, kinds> totals;
    std::array<Places, vectors> places;
    std::array<Count, vectors> heads{};
    each([&](std::size_t kind, Count at, Count column) HWY_ATTR {
      totals[kind][at] = load(group.sums[kind] + column);
      places[at] = places_at(column);
      heads[at] = head_of_[column];
    });
    for (Count edge = 0; edge < group.edges.size; ++edge) {
      const Entry* ahead = group.rows + group.edges.ahead_of(edge) * group.stride;
      const Entry* row = group.rows + group.edges.others[edge] * group.stride;
      each([&](std::size_t kind, Count at, Count column) HWY_ATTR {
        if (kind == 0 && at * lanes * sizeof(Entry) % 64 == 0)
          __builtin_prefetch(ahead + at * lanes);
        const float* own = group.weights[kind] + edge * heads_;
        const Vector weight = has_one_head
                                  ? hn::Set(Floats(), own[heads[0]])
                                  : hn::TableLookupLanes(load(own + heads[at]), places[at]);
        totals[kind][at] =
            hn::MulAdd(term(kind, column, load(row + at * lanes)), weight, totals[kind][at]);
      });
    }
    each([&](std::size_t kind, Count at, Count column)
             HWY_ATTR { store_unaligned(totals[kind][at], group.sums[kind] + column); });
  }

  Count heads_;
  Count each_;
  Count padded_;
  std::vector<std::int32_t> head_of_;
};

}  // namespace halognn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
