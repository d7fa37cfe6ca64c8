// Each step of attention, against the textbook's formulas in double precision.
#include "tests/device/fixture.h"

namespace halognn {
namespace {

struct AttentionCase {
  Count heads;
  Count head_columns;
  bool has_vectors;
  Precision precision = Precision::fp32;
  float spread = 1;  // Of GAT's terms.
};

class Attention : public DeviceTest {
 protected:
  static constexpr Count sources = 7;
  static constexpr std::array degrees{3, 0, 800, 1, 33};
  static constexpr Count rows = degrees.size();

  // Two blocks of edges, so that the second merges its results with the first's.
  Attention() {
    for (auto& block : blocks_) {
      for (const Count degree : degrees) {
        for (Count at = 0; at < degree; ++at)
          block->entries.push_back(narrow<LocalId>(random.below(1 + random.below(sources - 1))));
        block->end_row();
      }
    }
  }

  struct Tables {
    HostMatrix values, source_terms, destination_terms, vectors, gradient;
  };
  struct Sums {
    Count columns;
    std::vector<double> values;

    [[nodiscard]] HostMatrix table() const {
      return {std::ssize(values) / columns, columns, {values.begin(), values.end()}};
    }
  };
  struct Results {
    Sums output, values, source_terms, destination_terms, vectors;
  };

  Results by_hand(const AttentionCase& shape, const Tables& in) const {
    const auto zeros = [](const HostMatrix& like) {
      return Sums{like.columns, std::vector<double>(like.values.size())};
    };
    Results out{zeros(in.gradient), zeros(in.values), zeros(in.source_terms),
                zeros(in.destination_terms), zeros(in.vectors)};
    for (Count row = 0; row < rows; ++row) {
      std::vector<LocalId> from;
      for (const auto& block : blocks_)
        from.insert(from.end(), &block->entries[0] + block->offsets[row],
                    &block->entries[0] + block->offsets[row + 1]);
      for (Count head = 0; head < shape.heads; ++head) add_head(shape, in, row, head, from, out);
    }
    return out;
  }

  void add_head(const AttentionCase& shape, const Tables& in, Count row, Count head,
                const std::vector<LocalId>& from, Results& out) const {
    const Count first = head * shape.head_columns;
    const auto slope = [](double x) { return x > 0 ? 1 : 0.2; };
    const auto ends = [&](Count u, Count at) {
      return in.values(u, at) + in.destination_terms(row, at);
    };
    const auto term = [&](Count u) {
      return in.source_terms(u, head) + in.destination_terms(row, head);
    };
    const auto over_head = [&](auto of) {
      return sum_over(shape.head_columns, [&](Count at) { return of(first + at); });
    };
    const auto score = [&](Count u) {
      if (!shape.has_vectors) return term(u) * slope(term(u));
      return over_head(
          [&](Count at) { return in.vectors(0, at) * ends(u, at) * slope(ends(u, at)); });
    };
    const auto kept = [&](Count u) {
      return dropout_.factor(
          dropout_.row_key(std::bit_cast<GlobalId>(derive_key(10 + row, 10 + u))), head);
    };
    const auto dot = [&](Count u) {
      return kept(u) * over_head([&](Count at) { return in.values(u, at) * in.gradient(row, at); });
    };
    const auto add = [](Sums& to, Count at_row, Count column, double value) {
      to.values[at_row * to.columns + column] += value;
    };
    double peak = -INFINITY;
    double total = 0;
    double mean = 0;
    for (const Count u : from) peak = std::max(peak, score(u));
    for (const Count u : from) total += std::exp(score(u) - peak);
    for (const Count u : from) mean += std::exp(score(u) - peak) / total * dot(u);
    for (const Count u : from) {
      const double share = std::exp(score(u) - peak) / total;
      const double of_score = share * (dot(u) - mean);
      for (Count at = first; at < first + shape.head_columns; ++at) {
        add(out.output, row, at, share * kept(u) * in.values(u, at));
        add(out.values, u, at, share * kept(u) * in.gradient(row, at));
        if (!shape.has_vectors) continue;
        const double of_ends = of_score * slope(ends(u, at));
        add(out.values, u, at, of_ends * in.vectors(0, at));
        add(out.destination_terms, row, at, of_ends * in.vectors(0, at));
        add(out.vectors, 0, at, of_ends * ends(u, at));
      }
      if (shape.has_vectors) continue;
      add(out.source_terms, u, head, of_score * slope(term(u)));
      add(out.destination_terms, row, head, of_score * slope(term(u)));
    }
  }

  Tables tables_for(const AttentionCase& shape) {
    const Count width = shape.heads * shape.head_columns;
    return {eighths(sources, width), eighths(sources, shape.heads, shape.spread),
            eighths(rows, shape.has_vectors ? width : shape.heads, shape.spread),
            eighths(1, width, 0.25), eighths(rows, width)};
  }

  using Walk = AttentionWalk<MatrixId, FloatRange, IntegersId>;

  void take(Walk walk, AttentionStep step, MatrixId result, MatrixId side) {
    walk.step = step;
    walk.result = result;
    walk.side_result = side;
    for (const auto& block : blocks_) {
      EdgeSet set{block, 0, false};
      set.index_by_source(sources);
      device->submit(op::WalkAttention{device->edge_set(set), walk});
      walk.accumulate = walk.accumulate_side = true;
    }
  }

  void expect_steps(const AttentionCase& shape) {
    using enum AttentionStep;
    SCOPED_TRACE(fmt::format("{} heads of {}, vectors {}", shape.heads, shape.head_columns,
                             shape.has_vectors));
    const Tables in = tables_for(shape);
    const Results wanted = by_hand(shape, in);
    const std::array given{place(in.values), place(in.source_terms), place(in.destination_terms),
                           place(in.gradient)};
    const auto spoilt = [&](Count count, Count columns) {
      return place(tabulate(count, columns, [](Count, Count) { return NAN; }));
    };
    const Matrix statistics = spoilt(rows, 4 * shape.heads);
    const Matrix sums = spoilt(rows, 4 * shape.heads);
    const Matrix output = spoilt(rows, in.values.columns);
    const Matrix of_values = spoilt(sources, in.values.columns);
    const Matrix of_destinations = spoilt(rows, in.destination_terms.columns);
    const Matrix side =
        shape.has_vectors ? spoilt(rows, in.values.columns) : spoilt(sources, shape.heads);
    const Integers keys = device->integers({10, 11, 12, 13, 14, 15, 16});
    const Walk walk{attend,   shape.heads,
                    given[0], shape.has_vectors ? MatrixId{} : given[1],
                    given[2], shape.has_vectors ? place_range(in.vectors.values) : FloatRange{},
                    dropout_, keys,
                    keys,     statistics,
                    given[3]};
    take(walk, attend, output, statistics);
    take(walk, weigh, {}, sums);
    device->submit(op::WalkAttention{device->edge_set({blocks_[0]}),
                                     {.step = settle,
                                      .heads = shape.heads,
                                      .values = sums,
                                      .result = shape.has_vectors ? MatrixId{} : of_destinations,
                                      .side_result = statistics}});
    if (shape.has_vectors) take(walk, destination_gradient, of_destinations, side);
    take(walk, source_gradient, of_values, shape.has_vectors ? MatrixId{} : side);

    const bool is_short = shape.precision == Precision::mixed;
    EXPECT_LT(error_of(output, wanted.output.table()), is_short ? 0.03 : 1e-5);
    // A score's gradient is a small difference of large sums. This is the parity cases' bound.
    const double tolerance = is_short ? 0.03 : 1e-4;
    EXPECT_LT(error_of(of_values, wanted.values.table()), tolerance);
    if (shape.spread > 1) return;  // The terms' gradients then vanish.
    EXPECT_LT(error_of(of_destinations, wanted.destination_terms.table()), tolerance);
    const FloatRange of_vectors = place_range(in.vectors.values);
    if (shape.has_vectors) device->submit(op::SumColumns{side, of_vectors});
    EXPECT_LT(shape.has_vectors ? relative_error(fetch(of_vectors), wanted.vectors.table().values)
                                : error_of(side, wanted.source_terms.table()),
              tolerance);
  }

 private:
  std::array<std::shared_ptr<Csr>, 2> blocks_{std::make_shared<Csr>(), std::make_shared<Csr>()};
  Dropout dropout_{0.25F, 5};
};

class AttentionIn : public Attention, public testing::WithParamInterface<Precision> {
 protected:
  AttentionIn() { device = test_device(GetParam()); }
};

TEST_P(AttentionIn, MatchesForHeadsOfEveryKindOfWidth) {
  for (const auto& [heads, columns] :
       {std::pair(1, 1), {1, 70}, {3, 7}, {2, 12}, {8, 16}, {2, 264}, {19, 2}}) {
    for (const bool has_vectors : {false, true})
      expect_steps({heads, columns, has_vectors, GetParam()});
  }
}

TEST_P(AttentionIn, TermsAndTheirGradientsMatch) {
  for (const auto& [heads, each] : {std::pair<Count, Count>(1, 70), {3, 7}, {8, 16}, {2, 600}}) {
    constexpr Count count = 300;
    const Count run = each;
    const HostMatrix x = eighths(count, heads * run);
    const std::array vectors{eighths(1, x.columns), eighths(1, x.columns)};
    const std::array given{eighths(count, heads), eighths(count, heads)};
    const std::array matrices{place(x), place(x), place(given[0]), place(given[1])};
    op::FindTerms pass{.values = matrices[0], .values_gradient = matrices[1]};
    for (const int end : {0, 1})
      pass.ends[end] = {place_range(vectors[end].values), matrices[2 + end],
                        place_range(vectors[end].values)};
    device->submit(pass);
    EXPECT_LT(error_of(matrices[1], tabulate(count, x.columns,
                                             [&](Count row, Count at) {
                                               return x(row, at) + sum_over(2, [&](Count end) {
                                                        return given[end](row, at / run) *
                                                               vectors[end](0, at);
                                                      });
                                             })),
              tolerance_for(GetParam()));
    const auto backward = std::exchange(pass, {pass.values, pass.ends});
    for (auto& end : pass.ends) end.vector_gradient = {};
    device->submit(pass);
    for (const int end : {0, 1}) {
      const HostMatrix of_vector = tabulate(1, x.columns, [&](Count, Count at) {
        return sum_over(count, [&](Count row) { return given[end](row, at / run) * x(row, at); });
      });
      const HostMatrix terms = tabulate(count, heads, [&](Count row, Count head) {
        return sum_over(run, [&](Count at) {
          return x(row, head * run + at) * vectors[end](0, head * run + at);
        });
      });
      EXPECT_EQ(fetch(backward.ends[end].vector_gradient), of_vector.values);
      EXPECT_LT(error_of(matrices[2 + end], terms), tolerance_for(GetParam()));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Precisions, AttentionIn,
                         testing::Values(Precision::fp32, Precision::mixed));

TEST_F(Attention, HugeScoresNeitherOverflowNorVanish) {
  expect_steps({.heads = 2, .head_columns = 5, .has_vectors = false, .spread = 0x1p20F});
}

}  // namespace
}  // namespace halognn
