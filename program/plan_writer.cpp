#include "program/plan_writer.h"

#include <fmt/format.h>

namespace halognn {
namespace {

std::string text_of(const Vertices& set) {
  const char* goal = set.goal == Goal::loss ? "training" : "scored";
  return set.hops == 0 ? fmt::format("{} nodes", goal)
                       : fmt::format("nodes within {} hop(s) of {} nodes", set.hops, goal);
}

std::string text_of(const RowSet& rows) {
  if (rows.kind == RowSet::Kind::typed_nodes) return fmt::format("nodes of type {}", rows.type);
  return rows.kind == RowSet::Kind::touched_nodes ? "one type's nodes" : text_of(rows.vertices);
}

std::string text_of(const node::Sum& sum, Count width) {
  constexpr std::array scalings{"mean", "symmetric sum", "sum"};
  const SumRule& rule = sum.rule;
  return fmt::format(
      "{} of {} columns over the edges{}{}{}", scalings.at(static_cast<std::size_t>(rule.scaling)),
      width,
      rule.edge_type == SumRule::every_type ? "" : fmt::format(" of type {}", rule.edge_type),
      rule.loops != SumRule::Loops::as_given || sum.own_share ? " and loops" : "",
      sum.reach.wanted == Vertices{} ? "" : " into " + text_of(sum.reach.wanted));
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

// ReLU leaves about half of the entries, of which dropout then takes its share.
BufferId PlanWriter::buffer_for(Value value) {
  const Node& made = program[value];
  const BufferId buffer = new_buffer(made.rows, made.width);
  const double kept = purpose == Purpose::training ? 1 - made.finish.dropout : 1;
  if (made.packed) plan.buffers.back().density = kept / 2;
  return buffer;
}

BufferId PlanWriter::like(BufferId other, std::optional<RowSet> rows) {
  const PlannedBuffer model = shape(other);
  plan.buffers.push_back({rows.value_or(model.rows), model.width, {}, model.density});
  return {std::ssize(plan.buffers) - 1};
}

bool PlanWriter::may_overwrite(Value value) const {
  return purpose == Purpose::setup && !facts.keeps_features && value == Value{0} &&
         program.readers()[0].size() == 1;
}

std::string PlanWriter::name(const Weights& weights) const {
  const Count index = weights.derived ? program.derived[weights.index].source.index : weights.index;
  const std::string& whole = program.parameters[index].name;
  std::string part = weights.parts == 1 ? whole : fmt::format("{}[{}]", whole, weights.part);
  if (weights.taken_outputs == 0) return part;
  return fmt::format("{}[{}:{}]", part, weights.first_output,
                     weights.first_output + weights.taken_outputs);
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

void PlanWriter::open_node(double floats, std::function<void(StepContext&)> opening) {
  if (purpose == Purpose::exact && facts.trains) return;
  plan.opened_floats += floats;
  open(std::move(opening));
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

BufferId PlanWriter::columns_of(BufferId whole, const Columns& columns) {
  Total part{shape(whole).rows, columns.width};
  add_copy(part, whole, {.width = columns.width, .from = columns.first}, Way::forward);
  return part.buffer;
}

void PlanWriter::put_columns(BufferId part, BufferId whole, const Columns& columns) {
  add(fmt::format("put back {} columns", columns.width), {part}, {whole}, [=](StepContext& on) {
    on.submit(op::CopyColumns{on[part], 0, on[whole], columns.first, columns.width});
  });
}

void PlanWriter::hand_over(BufferId logits, const Columns& columns) {
  add(fmt::format("use {} columns of logits", columns.width), {logits}, {},
      [=](StepContext& on) { on.read_logits(on[logits], columns); });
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
  const bool is_packed = shape(input).density.has_value();
  if (!total.buffer && term.factor == 1 && width == total.width && width == shape(input).width &&
      !is_packed) {
    total = {total.rows, width, input, width, true};
    return;
  }
  const Target to = into(total, width);
  const Count first_read = way == Way::forward ? term.from : term.to;
  const Count first_written = way == Way::forward ? term.to : term.from;
  add(fmt::format("{} {} columns{}",
                  to.accumulate ? "add"
                  : is_packed   ? "unpack"
                                : "copy",
                  width, term.factor == 1 ? "" : fmt::format(" times {}", term.factor)),
      {input}, {to.buffer}, [=, factor = term.factor](StepContext& on) {
        on.submit(op::CopyColumns{on[input], first_read, on[to.buffer], first_written, width,
                                  to.accumulate, factor});
      });
}

void PlanWriter::add_sums(Total& total, BufferId input, std::vector<node::Sum> sums, Way way) {
  if (way == Way::backward) std::ranges::reverse(sums);
  for (const node::Sum& sum : std::span(sums).first(sums.size() - 1)) {
    const Reach& reach = sum.reach;
    Total between{{.vertices = way == Way::forward ? reach.destinations : reach.sources},
                  total.width};
    add_sum(between, input, sum, way);
    input = between.buffer;
  }
  add_sum(total, input, sums.back(), way);
}

void PlanWriter::add_own_share(Total& total, BufferId input, const node::Sum& sum, Way way) {
  const bool has_fewer_rows = sum.reach.sources != sum.reach.destinations;
  if (has_fewer_rows && way == Way::forward) input = take_rows(input, total.rows);
  const bool spreads = has_fewer_rows && way == Way::backward;
  Total part{shape(input).rows, total.width};
  const Target to = into(spreads ? part : total);
  add("each node's own share", {input}, {to.buffer}, [=](StepContext& on) {
    on.submit(op::CopyColumns{on[input], 0, on[to.buffer], 0, part.width, to.accumulate, 1,
                              on.values(sum.own_share)});
  });
  if (spreads) add_rows(total, part.buffer);
}

void PlanWriter::add_sum(Total& total, BufferId input, const node::Sum& sum, Way way) {
  if (sum.own_share) add_own_share(total, input, sum, way);
  const Target to = into(total);
  const SumKey key = key_of(sum, total.width);
  Step& step =
      add(fmt::format("{}{}", way == Way::forward ? "" : "transposed ", text_of(sum, total.width)),
          {input}, {to.buffer}, [=](StepContext& on) {
            on.sums.at(key).start(on.pass, way, on[input], on[to.buffer], to.accumulate);
          });
  step.is_collective = true;
  if (facts.has_peers) step.arrival = [key](StepContext& on) { on.sums.at(key).finish(); };
}

std::optional<RowSet> PlanWriter::fewer_rows(const node::Term& term) const {
  if (!term.has_typed_sums()) return std::nullopt;
  const RowSet touched{RowSet::Kind::touched_nodes, term.sums[0].rule};
  return facts.rows(touched) < facts.rows({}) ? std::optional(touched) : std::nullopt;
}

void PlanWriter::open_places(const RowSet& part, const RowSet& whole) {
  if (part.kind != RowSet::Kind::nodes) return;
  open([key = std::pair(part.vertices, whole.vertices)](StepContext& on) {
    const VertexDemand& demand = on.graph.demand();
    if (!on.places.contains(key))
      on.places[key] = on.device.integers(demand.places(*demand.list(key.first), key.second));
  });
}

BufferId PlanWriter::take_rows(BufferId whole, const RowSet& rows) {
  const BufferId part = like(whole, rows);
  const RowSet all = shape(whole).rows;
  open_places(rows, all);
  add("take the rows of " + text_of(rows), {whole}, {part}, [=](StepContext& on) {
    on.submit(op::TakeRows{on[whole], on.places_of(rows, all), on[part]});
  });
  return part;
}

void PlanWriter::add_rows(Total& total, BufferId part) {
  const Target to = into(total);
  const RowSet rows = shape(part).rows;
  open_places(rows, total.rows);
  if (!to.accumulate) {
    open([nodes = facts.rows({})](StepContext& on) {
      if (!on.zeros.id()) on.zeros = on.device.floats(std::vector<float>(nodes));
    });
  }
  add("add the rows of " + text_of(rows), {part}, {to.buffer},
      [=, all = total.rows](StepContext& on) {
        if (!to.accumulate) on.submit(op::ScaleRows{on[to.buffer], on.zeros, {}, on[to.buffer]});
        on.submit(op::AddRows{on[part], on.places_of(rows, all), on[to.buffer]});
      });
}

}  // namespace halognn
