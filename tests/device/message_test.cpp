// Each step of the aggregation primitive, on small whole numbers, which tie often and add exactly.
#include "tests/device/fixture.h"

namespace halognn {
namespace {

class MessageWalks : public DeviceTest {
 protected:
  static constexpr Count width = 70;
  static constexpr Count sources = 6;
  static constexpr Count first_edge = 2;

  MessageWalks() {
    for (const Count degree : {3, 0, 700, 1, 9}) {
      for (Count at = 0; at < degree; ++at)
        edges_->entries.push_back(narrow<LocalId>(random.below(1 + random.below(5))));
      edges_->end_row();
    }
    EdgeSet set{edges_, first_edge};
    set.index_by_source(sources);
    placed = device->edge_set(set);
  }

  HostMatrix small_numbers(Count rows, Count columns) {
    return tabulate(rows, columns, [&](Count, Count) {
      return std::array{-2, -1, 1, 2, 4}[random.below(5)];
    });
  }

  // What each step must find. With as many `heads` as columns, the edges' values are vectors.
  struct Expected {
    HostMatrix reduced;
    HostMatrix ties;
    HostMatrix source_gradient;
    HostMatrix edge_gradient;
  };

  Expected by_hand(Operator kind, Reducer reducer, const HostMatrix& x, const HostMatrix& e,
                   const HostMatrix& g) {
    Expected all{{g.rows, width}, {g.rows, width}, {sources, width}, e};
    std::fill(all.edge_gradient.values.begin() + first_edge * e.columns,
              all.edge_gradient.values.end(), 0);
    const auto index = static_cast<std::size_t>(kind);
    for (Count at = 0; at < g.rows * width; ++at) {
      const Count column = at % width;
      const Count head = column * e.columns / width;
      const auto for_each_edge = [&](auto visit) {
        for (Count edge = edges_->offsets[at / width]; edge < edges_->offsets[at / width + 1];
             ++edge) {
          const auto u = static_cast<float>(x(edges_->entries[edge], column));
          const auto v = static_cast<float>(e(first_edge + edge, head));
          visit(edge, std::array{u + v, u - v, u * v, u / v, u, v}[index], u, v);
        }
      };
      float& total = all.reduced.values[at];
      if (reducer != Reducer::sum) total = reducer == Reducer::max ? -INFINITY : INFINITY;
      for_each_edge([&](Count, float message, float, float) {
        total = reducer == Reducer::sum   ? total + message
                : reducer == Reducer::max ? std::max(total, message)
                                          : std::min(total, message);
      });
      for_each_edge([&](Count edge, float message, float u, float v) {
        if (reducer != Reducer::sum && message != total) return;
        ++all.ties.values[at];
        all.source_gradient.values[edges_->entries[edge] * width + column] +=
            g.values[at] * std::array{1.F, 1.F, v, 1 / v, 1.F, 0.F}[index];
        all.edge_gradient.values[(first_edge + edge) * e.columns + head] +=
            g.values[at] * std::array{1.F, -1.F, u, -u / (v * v), 0.F, 1.F}[index];
      });
    }
    return all;
  }

  void expect_steps(Operator kind, Reducer reducer, Count heads) {
    const HostMatrix x = small_numbers(sources, width);
    const HostMatrix e = small_numbers(first_edge + edges_->size(), heads);
    const HostMatrix g = small_numbers(edges_->rows(), width);
    const Expected expected = by_hand(kind, reducer, x, e, g);
    const std::array matrices{place(x), place(e), place(expected.reduced), place(g)};
    const Floats factors = device->floats(e.values);
    MessageWalk<MatrixId, FloatsId> walk{{{}, kind, reducer}, matrices[0], {}, factors, heads,
                                         matrices[2],         matrices[3]};
    if (heads == width)
      walk = {walk.rule, matrices[0], matrices[1], {}, 0, matrices[2], matrices[3]};
    const auto take = [&](MessageStep step, MatrixId result, const HostMatrix& wanted) {
      walk.rule.step = step;
      walk.result = result;
      device->submit(op::WalkMessages{placed, walk});
      std::vector<float> found(wanted.values.size());
      device->download(result, found);
      EXPECT_EQ(found, wanted.values) << "step " << static_cast<int>(step);
    };
    take(MessageStep::reduce, place(g), expected.reduced);
    take(MessageStep::source_gradient, place(x), expected.source_gradient);
    if (reducer != Reducer::sum) take(MessageStep::count_ties, place(g), expected.ties);
    if (heads == width)
      return take(MessageStep::edge_gradient, matrices[1], expected.edge_gradient);
    const Floats gradient = device->floats(e.values);
    walk.rule.step = MessageStep::edge_gradient;
    walk.result = {};
    walk.factor_gradient = gradient;
    device->submit(op::WalkMessages{placed, walk});
    EXPECT_EQ(fetch({gradient, 0, std::ssize(e.values)}), expected.edge_gradient.values);
  }

  Edges placed;

 private:
  std::shared_ptr<Csr> edges_ = std::make_shared<Csr>();
};

TEST_F(MessageWalks, MatchForEveryOperatorReducerAndFormOfValue) {
  for (std::size_t kind = 0; kind < operator_names.size(); ++kind) {
    for (const Reducer reducer : {Reducer::sum, Reducer::max, Reducer::min}) {
      for (const Count heads : {Count{1}, Count{5}, width}) {
        SCOPED_TRACE(fmt::format("{}, {}, {} values an edge", operator_names[kind],
                                 name_of(reducer), heads));
        expect_steps(static_cast<Operator>(kind), reducer, heads);
      }
    }
  }
}

TEST_F(MessageWalks, AMaximumKeepsNan) {
  const Matrix x = place({sources, 1, {NAN, 1, 2, 3, 4, 5}});
  const Matrix result = device->zero_matrix(5, 1);
  device->submit(op::WalkMessages{
      placed, {.rule = {.reducer = Reducer::max}, .sources = x, .result = result}});
  std::vector<float> found(5);
  device->download(result, found);
  EXPECT_TRUE(std::isnan(found[2]));
}

}  // namespace

}  // namespace halognn
