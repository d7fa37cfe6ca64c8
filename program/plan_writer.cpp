#include "program/plan_writer.h"

#include <fmt/format.h>

namespace halognn {
namespace {

std::string text_of(const node::Sum& sum, Count width, bool limited) {
  constexpr std::array scalings{"mean", "symmetric sum", "sum"};
  const SumRule& rule = sum.rule;
  return fmt::format(
      "{} of {} columns over the edges{}{}{}", scalings.at(static_cast<std::size_t>(rule.scaling)),
      width,
      rule.edge_type == SumRule::every_type ? "" : fmt::format(" of type {}", rule.edge_type),
      rule.loops != SumRule::Loops::as_given || sum.own_share ? " and loops" : "",
      limited ? " into training nodes" : "");
}

}  // namespace

BufferId PlanWriter::operator[](Value value) {
  if (!value) return {};
  if (!values_[value.node]) {
    set(value, new_buffer(program[value].rows, program[value].width));
    plan.buffers.back().kept = value;
  }
  return values_[value.node];
}

BufferId PlanWriter::new_buffer(const RowSet& rows, Count width) {
  plan.buffers.push_back({rows, width});
  return {std::ssize(plan.buffers) - 1};
}

std::string PlanWriter::name(const Weights& weights) const {
  const Count index = weights.derived ? program.derived[weights.index].source.index : weights.index;
  const std::string& whole = program.parameters[index].name;
  return weights.parts == 1 ? whole : fmt::format("{}[{}]", whole, weights.part);
}

Step& PlanWriter::add(std::string text, std::vector<BufferId> reads, std::vector<BufferId> writes,
                      std::function<void(StepContext&)> run) {
  std::erase(reads, BufferId{});
  std::erase(writes, BufferId{});
  return plan.steps.emplace_back(Step{.text = std::move(text),
                                      .reads = std::move(reads),
                                      .writes = std::move(writes),
                                      .run = std::move(run),
                                      .layer = layer});
}

void PlanWriter::open(double floats, std::function<void(StepContext&)> opening) {
  plan.opened_floats += floats;
  plan.openings.push_back(std::move(opening));
}

BufferId PlanWriter::own(BufferId original) {
  const BufferId copy = like(original);
  const Count width = shape(copy).width;
  Step& step = add("copy", {original}, {copy}, [=](StepContext& on) {
    on.submit(op::CopyColumns{on[original], 0, on[copy], 0, width});
  });
  step.reusable = original;
  step.is_copy = true;
  return copy;
}

PlanWriter::Target PlanWriter::into(Total& total, std::optional<Count> columns) {
  if (!total.buffer) total.buffer = new_buffer(total.rows, total.width);
  if (std::exchange(total.borrowed, false)) total.buffer = own(total.buffer);
  const bool accumulate = total.columns_written >= total.width;
  total.columns_written += columns.value_or(total.width);
  return {total.buffer, accumulate};
}

void PlanWriter::add_copy(Total& total, BufferId input, const node::Term& term, Way way) {
  const Count width = term.width;
  if (!total.buffer && term.factor == 1 && width == total.width && width == shape(input).width) {
    total = {total.rows, width, input, width, true};
    return;
  }
  const Target to = into(total, width);
  const Count first_read = way == Way::forward ? term.from : term.to;
  const Count first_written = way == Way::forward ? term.to : term.from;
  add(fmt::format("{} {} columns{}", to.accumulate ? "add" : "copy", width,
                  term.factor == 1 ? "" : fmt::format(" times {}", term.factor)),
      {input}, {to.buffer}, [=, factor = term.factor](StepContext& on) {
        on.submit(op::CopyColumns{on[input], first_read, on[to.buffer], first_written, width,
                                  to.accumulate, factor});
      });
}

void PlanWriter::add_sums(Total& total, BufferId input, std::vector<node::Sum> sums, Way way) {
  if (way == Way::backward) std::ranges::reverse(sums);
  for (const node::Sum& sum : std::span(sums).first(sums.size() - 1)) {
    Total between{total.rows, total.width};
    add_sum(between, input, sum, way);
    input = between.buffer;
  }
  add_sum(total, input, sums.back(), way);
}

void PlanWriter::add_sum(Total& total, BufferId input, const node::Sum& sum, Way way) {
  const Target to = into(total);
  const Count width = total.width;
  const auto run = [=](StepContext& on) {
    if (sum.own_share) {
      on.submit(op::CopyColumns{on[input], 0, on[to.buffer], 0, width, to.accumulate, 1,
                                on.values(sum.own_share)});
    }
    on.sums.at(sum.number)
        .run(on.pass, way, on[input], on[to.buffer], to.accumulate || sum.own_share);
  };
  const bool limited = sum.training_rows_only && purpose == Purpose::training;
  add(fmt::format("{}{}", way == Way::forward ? "" : "transposed ", text_of(sum, width, limited)),
      {input}, {to.buffer}, run)
      .is_collective = true;
}

std::optional<RowSet> PlanWriter::fewer_rows(const node::Term& term) const {
  if (term.sums.empty()) return std::nullopt;
  const RowSet touched{RowSet::Kind::touched_nodes, term.sums[0].rule};
  return facts.rows(touched) < facts.rows({}) ? std::optional(touched) : std::nullopt;
}

BufferId PlanWriter::take_rows(BufferId whole, const RowSet& rows) {
  const BufferId part = new_buffer(rows, shape(whole).width);
  add("take the rows of one type's nodes", {whole}, {part}, [=](StepContext& on) {
    on.submit(op::TakeRows{on[whole], on.graph.rows_of(rows.rule).vertices, on[part]});
  });
  return part;
}

void PlanWriter::add_rows(Total& total, BufferId part) {
  const Target to = into(total);
  const SumRule rule = shape(part).rows.rule;
  if (!to.accumulate) {
    open(0, [nodes = facts.rows({})](StepContext& on) {
      if (!on.zeros.id()) on.zeros = on.device.floats(std::vector<float>(nodes));
    });
  }
  add("add the rows of one type's nodes", {part}, {to.buffer}, [=](StepContext& on) {
    if (!to.accumulate) on.submit(op::ScaleRows{on[to.buffer], on.zeros, {}, on[to.buffer]});
    on.submit(op::AddRows{on[part], on.graph.rows_of(rule).vertices, on[to.buffer]});
  });
}

}  // namespace halognn
