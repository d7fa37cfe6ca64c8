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
      if (reader.sparse) kept.insert({at});
    }
  }
  return {kept.begin(), kept.end()};
}

Plan plan_for(Purpose purpose, const Program& program, const PlanFacts& facts,
              const std::vector<Value>& results, std::vector<Slot> slots = {}) {
  PlanWriter writer(program, facts, purpose);
  write_forward_pass(writer);
  if (purpose == Purpose::training) write_backward_pass(writer);
  for (const Value value : results) writer.plan.results.emplace_back(value, writer[value]);
  writer.plan.slots = std::move(slots);
  assign_slots(writer.plan, facts.rows);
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

Plans plans_of(Program program, const PlanFacts& facts) {
  std::vector<Value> results{program.output()};
  if (!facts.trains && program.depth() > 1) results.push_back(program.stages[program.depth() - 1]);
  Plans plans{.kept = kept_values(program, results)};
  std::vector<Value> constants = plans.kept;
  std::erase_if(constants, [&](Value value) { return !program[value].constant; });
  plans.setup = plan_for(Purpose::setup, program, facts, constants);
  if (facts.trains) plans.training = plan_for(Purpose::training, program, facts, {});
  plans.exact = plan_for(Purpose::exact, program, facts, results, plans.training.slots);
  plans.program = std::move(program);
  return plans;
}

PlannedBytes bytes_of(const Plans& plans, const PlanFacts& facts,
                      const std::vector<Parameter>& parameters, Precision precision) {
  // Training adds gradients, two moments, and two copies on the host.
  const double bytes_a_weight = sizeof(float) * (facts.trains ? 6 : 2);
  const auto bytes_in = [&](const std::vector<Slot>& slots) {
    double sum = 0;
    for (const auto& [rows, width] : slots)
      sum += static_cast<double>(rows) * static_cast<double>(matrix_bytes(1, width, precision));
    return sum;
  };
  const auto dense_bytes = [&](Value value) {
    const Node& made = plans.program[value];
    return made.sparse ? 0 : bytes_in({{facts.rows(made.rows), made.width}});
  };
  PlannedBytes bytes{.slots = bytes_in(plans.exact.slots),
                     .opened = sizeof(float) * plans.main().opened_floats,
                     .setup = bytes_in(plans.setup.slots)};
  for (const Value value : plans.kept) bytes.kept += dense_bytes(value);
  for (const PlannedBuffer& buffer : plans.setup.buffers)
    bytes.setup += buffer.kept ? dense_bytes(buffer.kept) : 0;
  for (const Parameter& parameter : parameters)
    bytes.weights += bytes_a_weight * static_cast<double>(parameter.size());
  std::map<std::string, Count> sizes;
  for (const Parameter& parameter : parameters) sizes[parameter.name] = parameter.size();
  for (const DerivedWeights& how : plans.program.derived) {
    const Count source = sizes[plans.program.parameters[how.source.index].name];
    bytes.weights += sizeof(float) * (facts.trains ? 2 : 1) * static_cast<double>(source) *
                     ratio(how.parts, how.bases);
  }
  return bytes;
}

}  // namespace halognn
