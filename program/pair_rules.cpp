#include "program/pair_rules.h"

#include <fmt/format.h>

namespace halognn {
namespace {

// Finds a node's pairs once its step runs.
auto pairs_of(const PlanWriter& out, Value self) {
  return [goal = out.program[self].rows.vertices.goal](StepContext& on) -> PairGraph& {
    return on.pairs.at(goal);
  };
}

bool takes_dots(const PlanWriter& out, const node::LinkScores& scores) {
  return out.program[scores.input].rows.kind == RowSet::Kind::nodes;
}

const char* name_of(const node::PairEnd& end) { return end.is_target ? "targets" : "sources"; }

}  // namespace

void write_hiding(PlanWriter& out) {
  if (out.facts.hidden_share == 0 || out.purpose == Purpose::setup) return;
  const float share = out.purpose == Purpose::training ? out.facts.hidden_share : 0;
  out.add(share > 0 ? fmt::format("hide {} of the links", share) : "show all links", {}, {},
          [share](StepContext& on) {
            on.graph.hide({share, derive_key(on.seed, SeedUse::hidden_links, on.pass.epoch)});
          });
}

BufferId write_pair_node(PlanWriter& out, Value self, const node::PairEnd& end) {
  const BufferId rows = out[end.input];
  const BufferId by_pair = out.buffer_for(self);
  out.add(fmt::format("take the rows of the pairs' {}", name_of(end)), {rows}, {by_pair},
          [=, pairs = pairs_of(out, self)](StepContext& on) {
            end.is_target ? pairs(on).take_targets(on.pass.epoch, on[rows], on[by_pair])
                          : pairs(on).take_sources(on[rows], on[by_pair]);
          })
      .is_collective = end.is_target;
  return by_pair;
}

BufferId write_pair_node(PlanWriter& out, Value self, const node::PairFeatures& /*features*/) {
  const BufferId features = out.buffer_for(self);
  out.add("take the pairs' features", {}, {features},
          [=, pairs = pairs_of(out, self), width = out.program[self].width](StepContext& on) {
            if (const MatrixId own = pairs(on).features())
              on.submit(op::CopyColumns{own, 0, on[features], 0, width});
          });
  return features;
}

BufferId write_pair_node(PlanWriter& out, Value self, const node::LinkScores& scores) {
  const BufferId input = out[scores.input];
  const bool dots = takes_dots(out, scores);
  out.add(dots ? "dot products of the pairs' ends" : "take the pairs' scores", {input}, {},
          [=, pairs = pairs_of(out, self)](StepContext& on) {
            dots ? pairs(on).find_dots(on.pass.epoch, on[input])
                 : on.submit(op::CopyColumn{on[input], pairs(on).scores()});
          })
      .is_collective = dots;
  return {};
}

void write_end_gradient(PlanWriter& out, Value self, const node::PairEnd& end, BufferId given,
                        Total& total) {
  const PlanWriter::Target to = out.into(total);
  out.add(fmt::format("gradient of the pairs' {}", name_of(end)), {given}, {to.buffer},
          [=, pairs = pairs_of(out, self)](StepContext& on) {
            end.is_target ? pairs(on).add_targets_gradient(on[given], on[to.buffer], to.accumulate)
                          : pairs(on).add_sources_gradient(on[given], on[to.buffer], to.accumulate);
          })
      .is_collective = end.is_target;
}

void write_scores_gradient(PlanWriter& out, Value self, const node::LinkScores& scores,
                           Total& total) {
  const bool dots = takes_dots(out, scores);
  const BufferId rows = dots ? out[scores.input] : BufferId{};
  const PlanWriter::Target to = out.into(total);
  out.add(dots ? "gradient of the dot products" : "gradient of the scores", {rows}, {to.buffer},
          [=, pairs = pairs_of(out, self)](StepContext& on) {
            dots ? pairs(on).add_dots_gradient(on[rows], on[to.buffer], to.accumulate)
                 : on.submit(op::CopyColumn{on[to.buffer], pairs(on).scores(), true});
          })
      .is_collective = dots;
}

}  // namespace halognn
