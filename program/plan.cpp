#include "program/plan.h"

#include "base/fingerprint.h"
#include "device/buffer_bytes.h"
#include "program/rules.h"
#include "program/slots.h"

namespace halognn {
namespace {

std::vector<Value> kept_values(const Program& program, const std::vector<Value>& results) {
  std::set<Value> kept;
  for (const Value value : results) {
    if (program[value].constant) kept.insert(value);
  }
  for (Count at = 0; at < std::ssize(program.nodes); ++at) {
    const Node& reader = program.nodes[at];
    for (const Value input : reader.inputs()) {
      if (!reader.constant && program[input].constant) kept.insert(input);
      if (program[input].reads(node::Input::Kind::labels)) kept.insert(input);
      if (reader.sparse) kept.insert({at});
    }
  }
  return {kept.begin(), kept.end()};
}

// Rows travel until a step needs them, or another exchange starts.
void place_arrivals(Plan& plan) {
  std::optional<Step> waiting;
  for (Step& step : std::exchange(plan.steps, {})) {
    if (waiting && (step.is_collective || step.uses(waiting->writes[0]))) {
      plan.steps.push_back(std::move(*waiting));
      waiting.reset();
    }
    if (step.arrival) {
      waiting = {.text = "add the rows that arrive",
                 .writes = {step.writes[0]},
                 .run = step.arrival,
                 .is_collective = true,
                 .layer = step.layer};
    }
    plan.steps.push_back(std::move(step));
  }
  if (waiting) plan.steps.push_back(std::move(*waiting));
}

Plan plan_for(Purpose purpose, const Program& program, const PlanFacts& facts,
              const std::vector<Value>& results) {
  PlanWriter writer(program, facts, purpose);
  write_forward_pass(writer);
  if (purpose == Purpose::training) write_backward_pass(writer);
  for (const Value value : results) writer.plan.results.emplace_back(value, writer[value]);
  place_arrivals(writer.plan);
  return std::move(writer.plan);
}

}  // namespace

BufferId Plan::result(Value value) const {
  const auto found = std::ranges::find(results, value, &std::pair<Value, BufferId>::first);
  return found == results.end() ? BufferId{} : found->second;
}

std::uint64_t Plans::fingerprint() const {
  Fingerprint hash;
  for (const Plan* plan : {&setup, &training, &exact}) {
    for (const Step& step : plan->steps) {
      if (step.is_collective) hash.add(step.text);
    }
  }
  return hash.value();
}

Plans plans_of(const Programs& programs, const PlanFacts& facts) {
  const Program& program = programs.main();
  std::vector<Value> results;
  if (const Value embeddings = program.embeddings(); embeddings && facts.gives_embeddings)
    results.push_back(embeddings);
  Plans plans{.program = program, .kept = kept_values(program, results)};
  std::vector<Value> constants = plans.kept;
  std::erase_if(constants, [&](Value value) { return !program[value].constant; });
  plans.setup = plan_for(Purpose::setup, program, facts, constants);
  if (programs.training)
    plans.training = plan_for(Purpose::training, *programs.training, facts, {});
  if (programs.exact) plans.exact = plan_for(Purpose::exact, *programs.exact, facts, results);
  plans.setup_slots = assign_slots({&plans.setup}, facts);
  plans.slots = assign_slots({&plans.training, &plans.exact}, facts);
  return plans;
}

PlannedBytes bytes_of(const Plans& plans, const PlanFacts& facts,
                      const std::vector<Parameter>& parameters) {
  // Training adds gradients, two moments, and two copies on the host.
  const double bytes_a_weight = sizeof(float) * (facts.trains ? 6 : 2);
  const auto dense_bytes = [&](Value value) {
    const Node& made = plans.program[value];
    const auto row_bytes = static_cast<double>(matrix_bytes(1, made.width, facts.precision));
    return made.sparse ? 0 : static_cast<double>(facts.rows(made.rows)) * row_bytes;
  };
  PlannedBytes bytes{
      .slots = std::accumulate(plans.slots.begin(), plans.slots.end(), 0.0),
      .opened = sizeof(float) * (plans.training.opened_floats + plans.exact.opened_floats),
      .setup = std::accumulate(plans.setup_slots.begin(), plans.setup_slots.end(), 0.0)};
  for (const Value value : plans.kept) bytes.kept += dense_bytes(value);
  for (const PlannedBuffer& buffer : plans.setup.buffers)
    bytes.setup += buffer.kept ? dense_bytes(buffer.kept) : 0;
  std::map<std::string, Count> sizes;
  for (const Parameter& parameter : parameters) {
    bytes.weights += bytes_a_weight * static_cast<double>(parameter.size());
    sizes[parameter.name] = parameter.size();
  }
  for (const DerivedWeights& how : plans.program.derived) {
    const Count source = sizes[plans.program.parameters[how.source.index].name];
    bytes.weights += sizeof(float) * (facts.trains ? 2 : 1) * static_cast<double>(how.size(source));
  }
  return bytes;
}

}  // namespace halognn
