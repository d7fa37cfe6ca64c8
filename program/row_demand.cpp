#include "program/row_demand.h"

#include <map>

namespace halognn {
namespace {

constexpr Count all_hops = Count{1} << 40;

bool mixes_rows(const Node& node) {
  const auto* norm = std::get_if<node::Normalise>(&node.operation);
  return !needs_of(node).walks.empty() || (norm != nullptr && !norm->by_row) ||
         std::holds_alternative<node::Interleave>(node.operation);
}

// The rows of a sparse matrix cannot be taken, and a type of edge has a set of rows of its own.
bool needs_all_rows(const Program& program, const Node& node) {
  const auto is_sparse = [&](Value input) { return program[input].sparse; };
  return node.constant || node.reads(node::Input::Kind::labels) ||
         node.rows.kind != RowSet::Kind::nodes || mixes_rows(node) ||
         std::ranges::any_of(node.inputs(), is_sparse) || node.has_typed_sums();
}

// For each node, how far from the goal its rows are needed.
std::vector<Count> hops_of(const Program& program) {
  std::vector<Count> hops(program.nodes.size());
  for (Count at = std::ssize(hops) - 1; at >= 0; --at) {
    Node reader = program.nodes[at];
    if (needs_all_rows(program, reader)) hops[at] = all_hops;
    reader.for_each_input([&](Value input, Count sums) {
      hops[input.node] = std::max(hops[input.node], std::min(hops[at] + sums, all_hops));
    });
  }
  return hops;
}

// Even where they have all rows, the last layer's sums skip the edges into other vertices.
void limit_last_sums(Program& program, const Vertices& wanted) {
  std::vector<bool> all_rows(program.nodes.size());
  for (Count at = std::ssize(program.nodes) - 1; at >= 0; --at) {
    Node& reader = program.nodes[at];
    if (reader.layer != program.depth() - 1) return;
    const bool reads_all = all_rows[at] || mixes_rows(reader) || reader.constant;
    reader.for_each_input([&](Value input, Count sums) {
      if (reads_all || sums > 0) all_rows[input.node] = true;
    });
    auto* total = std::get_if<node::Combine>(&reader.operation);
    if (total == nullptr || reads_all) continue;
    for (node::Term& term : total->terms) {
      if (!term.sums.empty()) term.sums.back().reach.wanted = wanted;
    }
  }
}

class Narrowing {
 public:
  Narrowing(const Program& whole, Goal goal, Count compact_sets)
      : hops_(hops_of(whole)), goal_(goal), compact_sets_(compact_sets), result_(whole) {
    result_.nodes.clear();
    for (const Node& each : whole.nodes) add(each, hops_[moved_.size()]);
    for (Value& stage : result_.stages) stage = moved_[stage.node];
  }

  Program take() && { return std::move(result_); }

 private:
  [[nodiscard]] Vertices set_of(Count hops) const {
    return hops < compact_sets_ ? Vertices{goal_, hops} : Vertices{};
  }
  Value append(Node node) {
    result_.nodes.push_back(std::move(node));
    return {std::ssize(result_.nodes) - 1};
  }

  void add(Node node, Count hops) {
    node.rows.vertices = node.rows.kind == RowSet::Kind::pairs ? Vertices{goal_, 0} : set_of(hops);
    node.for_each_input(
        [&](Value& input, Count sums) { input = rows_of(input, hops + sums, node.layer); });
    if (auto* total = std::get_if<node::Combine>(&node.operation)) {
      for (node::Term& term : total->terms) {
        Count away = hops + std::ssize(term.sums);
        for (node::Sum& sum : term.sums) {
          --away;
          sum.reach = {set_of(away), set_of(away + 1), set_of(away)};
        }
      }
    }
    moved_.push_back(append(std::move(node)));
  }

  // Where another goal might take some of a value's rows and this one does not, an empty node keeps
  // the later nodes' numbers the same.
  Value rows_of(Value given, Count hops, Count layer) {
    const Value whole = moved_[given.node];
    if (hops >= hops_[given.node]) return whole;
    Value& part = parts_[{given, hops}];
    if (part) return part;
    if (hops >= compact_sets_) {
      append({.layer = layer});
      return part = whole;
    }
    return part = append({.operation = node::Take{whole},
                          .width = result_[whole].width,
                          .rows = {.vertices = set_of(hops)},
                          .layer = layer,
                          .learns = result_[whole].learns});
  }

  std::vector<Count> hops_;
  Goal goal_;
  Count compact_sets_;
  Program result_;
  std::vector<Value> moved_;
  std::map<std::pair<Value, Count>, Value> parts_;
};

}  // namespace

Count demanded_sets(const Program& program) {
  const std::vector<Count> hops = hops_of(program);
  Count sets = 0;
  for (Count at = 0; at < std::ssize(hops); ++at) {
    Node reader = program.nodes[at];
    if (hops[at] == all_hops) continue;
    reader.for_each_input(
        [&](Value /*input*/, Count sums) { sets = std::max(sets, hops[at] + sums + 1); });
  }
  return sets;
}

Program demanded(const Program& program, Goal goal, Count compact_sets) {
  Program result = Narrowing(program, goal, compact_sets).take();
  if (goal != Goal::everything) limit_last_sums(result, {goal, 0});
  return result;
}

}  // namespace halognn
