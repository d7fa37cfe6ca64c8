// Prints plans, for 'train --dry-run --plan'.
#include <fmt/ranges.h>

#include "base/byte_size.h"
#include "program/plan.h"

namespace halognn {
namespace {

std::string kept_name(const Plans& plans, Value value) {
  const Node& made = plans.program[value];
  if (std::holds_alternative<node::Input>(made.operation))
    return made.rows.kind == RowSet::Kind::edges ? "edge features" : "features";
  const auto is_made_earlier = [&](Value other) {
    return other <= value && !std::holds_alternative<node::Input>(plans.program[other].operation);
  };
  return fmt::format("k{}", std::ranges::count_if(plans.kept, is_made_earlier));
}

std::string buffer_names(const Plans& plans, const Plan& plan, const std::vector<BufferId>& ids) {
  std::vector<std::string> names;
  for (const BufferId id : ids) {
    const PlannedBuffer& buffer = plan.buffers[id.index];
    std::string name =
        buffer.kept ? kept_name(plans, buffer.kept) : fmt::format("s{}", buffer.slot + 1);
    // What the setup leaves in a slot is kept from then on.
    for (const auto& [value, result] : plans.setup.results) {
      if (&plan == &plans.setup && !buffer.kept && plan.buffers[result.index].slot == buffer.slot)
        name = kept_name(plans, value);
    }
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, " "));
}

std::string steps_text(const Plans& plans, const Plan& plan, const char* title) {
  if (plan.steps.empty()) return {};
  constexpr const char* row = "{:>7}  {:<16} {:<9} {:1} {}\n";
  std::string text = title + fmt::format(row, "layer", "reads", "writes", "", "step");
  for (const Step& step : plan.steps) {
    text += fmt::format(row, step.layer + 1, buffer_names(plans, plan, step.reads),
                        buffer_names(plans, plan, step.writes), step.is_collective ? "*" : "",
                        step.text);
  }
  return text + '\n';
}

}  // namespace

std::string to_text(const Plans& plans, const PlannedBytes& bytes) {
  const bool trains = !plans.training.steps.empty();
  std::string text = steps_text(plans, plans.setup, "setup, once:\n") +
                     steps_text(plans, plans.training, "training, in each epoch:\n") +
                     steps_text(plans, plans.exact, trains ? "evaluation:\n" : "prediction:\n") +
                     "* the ranks take this step together\n\nmemory, beside the graph:\n";
  const auto add_line = [&](const std::string& name, double size) {
    if (size > 0) text += fmt::format("{:>12}  {}\n", format_bytes(size), name);
  };
  Count number = 0;
  for (const Count size : plans.slots)
    add_line(fmt::format("s{}", ++number), static_cast<double>(size));
  add_line("the dense features and constants (k) that the steps keep reading", bytes.kept);
  add_line("what attention, maxima and delayed sums hold, at least", bytes.opened);
  add_line("the weights, with their gradients, moments and copies", bytes.weights);
  add_line("at the peak", bytes.peak());
  return text;
}

}  // namespace halognn
