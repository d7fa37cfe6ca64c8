#include "aggregate/cpu/edge_walks.h"

#include "aggregate/cpu/message_lines.h"
#include "base/shared_tasks.h"
#include "base/workspace.h"

namespace halognn {
namespace {

constexpr Count rows_per_walk = 64;

using HostOrder = EdgeOrder<const LocalId*, const Count*>;

HostOrder order_of(const EdgeSet& edges, bool by_source) {
  return {(by_source ? edges.outgoing : *edges.incoming).entries.data(),
          edges.outgoing_edges.data(), edges.first_edge, by_source};
}

// One slab of a walk's matrices.
class SlabWalker {
 public:
  SlabWalker(const EdgeSet& edges, const SlabMessageWalk& walk, Count slab)
      : walk_(walk),
        rows_(walk.by_source() ? edges.outgoing : *edges.incoming),
        order_(order_of(edges, walk.by_source())),
        kernels_(line_kernels(walk.rule)),
        sources_(lines_of(walk.sources, slab)),
        edge_vectors_(lines_of(walk.edge_vectors, slab)),
        extremes_(lines_of(walk.extremes, slab)),
        gradient_(lines_of(walk.output_gradient, slab)),
        result_(lines_of(walk.result, slab)) {
    const Count columns = std::max(walk.result.columns, walk.output_gradient.columns);
    const Count first = slab * slab_columns;
    width_ = std::min(slab_columns, columns - first);
    for (Count head = 0; head < walk.heads; ++head) {
      const Count start = head * columns / walk.heads - first;
      const Count end = std::min(width_, start + columns / walk.heads);
      if (start < width_ && end > 0)
        runs_.push_back({head, std::max<Count>(start, 0), end, start < 0});
    }
  }

  void walk_rows(Count first, Count end) const {
    for (Count row = first; row < end; ++row) {
      if (walk_.rule.step == MessageStep::edge_gradient) {
        set_edge_gradients(row);
        continue;
      }
      if (!walk_.accumulate) std::fill_n(result_[row], width_, identity_of(walk_.rule.fold()));
      for (Count at = rows_.offsets[row]; at < rows_.offsets[row + 1]; ++at)
        take_terms(row, at, result_[row]);
    }
  }

 private:
  using Line = std::array<float, slab_columns>;

  // An absent matrix reads as one line of zeros.
  struct Lines {
    float* data;
    Count stride;

    float* operator[](Count row) const { return data + row * stride; }
  };

  // The slab's columns that share a factor.
  struct HeadRun {
    Count head;
    Count first;
    Count end;
    bool continued;  // From an earlier slab.
  };

  Lines lines_of(const SlabMatrix& matrix, Count slab) {
    if (matrix.columns == 0) return {zeros_.data(), 0};
    return {matrix.slab(slab).row(0), matrix.slab(slab).width};
  }

  void prefetch(const Lines& lines, Count at) const {
    constexpr Count edges_ahead = 16;
    const float* line = lines[order_.other_ends[std::min(at + edges_ahead, rows_.size() - 1)]];
    for (Count column = 0; column < lines.stride; column += line_columns)
      __builtin_prefetch(line + column);
  }

  void take_terms(Count row, Count at, float* totals) const {
    const Count edge = order_.edge_at(at);
    const Count source = order_.by_source ? row : order_.other_ends[at];
    const Count destination = order_.by_source ? order_.other_ends[at] : row;
    prefetch(order_.by_source ? gradient_ : sources_, at);
    if (order_.by_source) prefetch(extremes_, at);
    alignas(64) Line factors;
    for (const HeadRun& run : runs_)
      kernels_.fill(&factors[run.first], run.end - run.first,
                    walk_.edge_factors[edge * walk_.heads + run.head]);
    kernels_.terms(sources_[source], runs_.empty() ? edge_vectors_[edge] : factors.data(),
                   extremes_[destination], gradient_[destination], totals, width_);
  }

  void set_edge_gradients(Count row) const {
    alignas(64) Line terms;
    for (Count at = rows_.offsets[row]; at < rows_.offsets[row + 1]; ++at) {
      const Count edge = order_.edge_at(at);
      take_terms(row, at, runs_.empty() ? result_[edge] : terms.data());
      for (const HeadRun& run : runs_) {
        float& gradient = walk_.factor_gradient[edge * walk_.heads + run.head];
        gradient =
            (run.continued ? gradient : 0) + kernels_.sum(&terms[run.first], run.end - run.first);
      }
    }
  }

  Line zeros_{};
  const SlabMessageWalk& walk_;
  const Csr& rows_;
  HostOrder order_;
  LineKernels kernels_;
  Lines sources_;
  Lines edge_vectors_;
  Lines extremes_;
  Lines gradient_;
  Lines result_;
  Count width_ = 0;
  std::vector<HeadRun> runs_;
};

bool is_weighted_sum(const SlabMessageWalk& walk) {
  const MessageRule& rule = walk.rule;
  return !picks_one(rule.reducer) && (rule.step == MessageStep::reduce || walk.by_source()) &&
         (rule.combines == Operator::copy_source ||
          (rule.combines == Operator::mul && walk.heads == 1));
}

void take_weighted_sum(const EdgeSet& edges, const SlabMessageWalk& walk,
                       AggregationKernel sum_kernel) {
  const Count weights = walk.rule.combines == Operator::mul ? edges.incoming->size() : 0;
  if (!walk.by_source()) {
    return sum_kernel(
        {.adjacency = edges.incoming.get(),
         .input = walk.sources,
         .output = walk.result,
         .edge_weights = walk.edge_factors.subspan(weights > 0 ? edges.first_edge : 0, weights),
         .accumulate = walk.accumulate});
  }
  const Workspace by_source(weights);
#pragma omp parallel for schedule(static)
  for (Count at = 0; at < weights; ++at)
    by_source.data()[at] = walk.edge_factors[edges.outgoing_edges[at]];
  sum_kernel({.adjacency = &edges.outgoing,
              .input = walk.output_gradient,
              .output = walk.result,
              .edge_weights = {by_source.data(), narrow<std::size_t>(weights)},
              .accumulate = walk.accumulate});
}

// Knowing the step at compile time leaves a loop without branches.
template <SoftmaxStep step>
[[gnu::flatten]] void softmax_rows(const EdgeSet& edges, SlabSoftmaxWalk walk, Count first,
                                   Count end) {
  walk.step = step;
  const HostOrder order = order_of(edges, walk.by_source());
  const Count* offsets = (walk.by_source() ? edges.outgoing : *edges.incoming).offsets.data();
  for (Count row = first; row < end; ++row) {
    for (Count head = 0; head < walk.heads; ++head) {
      const float total = walk.walk(order, row, head, offsets[row], offsets[row + 1]);
      float& result = walk.result(row, head);
      result = walk.accumulate ? combine(walk.fold(), result, total) : total;
    }
  }
}

}  // namespace

void walk_messages(const EdgeSet& edges, const SlabMessageWalk& walk,
                   AggregationKernel sum_kernel) {
  if (is_weighted_sum(walk)) return take_weighted_sum(edges, walk, sum_kernel);
  const Count rows = (walk.by_source() ? edges.outgoing : *edges.incoming).rows();
  const Count slabs = std::max(walk.result.slab_count(), walk.output_gradient.slab_count());
  for (Count slab = 0; slab < slabs; ++slab) {
    const SlabWalker walker(edges, walk, slab);
    share_rows(rows, rows_per_walk, [&](Count first, Count end) { walker.walk_rows(first, end); });
  }
}

void walk_softmax(const EdgeSet& edges, const SlabSoftmaxWalk& walk) {
  using enum SoftmaxStep;
  constexpr std::array by_step{softmax_rows<score>,          softmax_rows<exponentiate>,
                               softmax_rows<normalise>,      softmax_rows<weigh_gradient>,
                               softmax_rows<score_gradient>, softmax_rows<source_gradient>};
  share_rows(walk.result.rows, rows_per_walk, [&](Count first, Count end) {
    by_step.at(static_cast<std::size_t>(walk.step))(edges, walk, first, end);
  });
}

}  // namespace halognn
