#include <fmt/format.h>

#include "program/derived_rules.h"
#include "program/pair_rules.h"
#include "program/rules.h"
#include "program/total_rules.h"

namespace halognn {
namespace {

// Each operator writes the steps of one node, and returns the buffer of its value.
class ForwardRule {
 public:
  // `remainders` has an entry for each value that only a norm reads.
  ForwardRule(PlanWriter& writer, Value self, std::map<Value, Remainder>& remainders)
      : out_(writer),
        self_(self),
        node_(writer.program[self]),
        total_(writer, self),
        remainders_(remainders) {}

  BufferId operator()(const node::Removed& /*none*/) { return {}; }
  BufferId operator()(const node::Input& /*none*/) { return {}; }

  BufferId operator()(const node::Combine& combine) {
    const auto remainder = remainders_.find(self_);
    return total_.write(combine, remainder == remainders_.end() ? nullptr : &remainder->second);
  }

  BufferId operator()(const node::Take& take) {
    return out_.take_rows(out_[take.input], node_.rows);
  }

  BufferId operator()(const node::Interleave& types) {
    Total all = out_.total_for(self_);
    for (const Value part : types.parts) out_.add_rows(all, out_[part]);
    return all.buffer;
  }

  BufferId operator()(const node::Activate& activate) {
    const BufferId input = out_[activate.input];
    const Nonlinearity kind = node_.finish.activation;
    const NodeEnding ending = total_.ending_of({});
    if (kind == Nonlinearity::relu || kind == Nonlinearity::none)
      return total_.finished(input, ending);
    const BufferId output = out_.like(input);
    out_.add(ending.text.substr(2), {input}, {output}, [=](StepContext& on) {
      const op::Epilogue epilogue = ending.epilogue(on);
      on.submit(op::Nonlinear{kind, false, on[input], on[output], epilogue.activation.dropout,
                              epilogue.dataset_rows});
    });
    return output;
  }

  BufferId operator()(const node::Multiply& multiply) {
    const BufferId left = out_[multiply.left];
    const BufferId right = out_[multiply.right];
    const BufferId output = out_.like(left);
    out_.add("multiply the entries", {left, right}, {output}, [=](StepContext& on) {
      on.submit(op::MultiplyEntries{on[left], on[right], on[output]});
    });
    return output;
  }

  BufferId operator()(const node::Normalise& norm) {
    const BufferId input = out_[norm.input];
    const Remainder remainder = remainders_[norm.input];
    const bool measures = !norm.by_row && out_.facts.trains;
    if (measures) measure_batch(norm, input, remainder);
    const BufferId output = out_.buffer_for(self_);
    const NodeEnding ending = total_.ending_of({});
    const auto run = [=, self = self_, width = node_.width](StepContext& on) {
      op::Norm pass = norm_operands(on, self, norm, width);
      if (!measures || !on.pass.measures_batches()) add_remainder(on, remainder, pass);
      pass.input = on[input];
      pass.output = on[output];
      const op::Epilogue epilogue = ending.epilogue(on);
      pass.activation = epilogue.activation;
      pass.dataset_rows = epilogue.dataset_rows;
      on.submit(pass);
    };
    const bool adds = !(measures && trains()) && !text_of(remainder).empty();
    out_.add(fmt::format("{}{} norm with {}{}", measures ? "" : text_of(remainder),
                         norm.by_row ? "layer" : "batch", out_.name(norm.weight), ending.text),
             {input, remainder.residual}, {output, adds ? input : BufferId{}}, run);
    return output;
  }

  BufferId operator()(const node::Messages& messages) {
    const MessageUse use{node_.width, messages.combines, messages.reducer, has_gradient()};
    const Count matrices = !has_gradient() ? 0 : picks_one(use.reducer) ? 2 : 1;
    out_.open_node(use.reducer == Reducer::sum ? 0 : out_.entries({}, matrices * use.width),
                   [use, self = self_](StepContext& on) {
                     on.nodes[self].messages.emplace(on.graph.edges(SumRule::Loops::as_given), use);
                   });
    const BufferId sources = out_[messages.sources];
    const BufferId vectors = out_[messages.edge_vectors];
    const BufferId output = out_.new_buffer({}, use.width);
    out_.add(fmt::format("{} of {} messages of {} columns", name_of(use.reducer),
                         name_of(use.combines), use.width),
             {sources, vectors}, {output},
             [=, self = self_](StepContext& on) {
               const EdgeValues values = messages.reads_weights()
                                             ? EdgeValues{{}, on.graph.edge_weights(), 1}
                                             : EdgeValues{on[vectors]};
               on.nodes.at(self).messages->forward(on[sources], values, on[output]);
             })
        .is_collective = true;
    return output;
  }

  BufferId operator()(const node::Attention& attention) {
    const float rate = trains() ? attention.dropout : 0;
    const AttentionUse use{node_.width, attention.heads, !attention.destination_vectors,
                           has_gradient(), rate > 0};
    // The statistics may be stored in 16 bits.
    out_.open_node(out_.entries({}, use.statistics_columns()) / 2,
                   [use, self = self_](StepContext& on) {
                     on.nodes[self].attention.emplace(on.graph.edges(attention_loops), use);
                   });
    const BufferId values = out_[attention.values];
    BufferId sources;
    BufferId destinations = out_[attention.destination_terms];
    if (!use.has_vectors) {
      sources = out_.source_terms[self_] = out_.new_buffer({}, use.heads);
      destinations = out_.like(sources);
      out_.add(fmt::format("terms with {} and {}", out_.name(attention.vectors),
                           out_.name(attention.destination_vectors)),
               {values}, {sources, destinations}, [=](StepContext& on) {
                 on.submit(op::FindTerms{
                     on[values],
                     {{{on.values(attention.vectors), on[sources]},
                       {on.values(attention.destination_vectors), on[destinations]}}}});
               });
    }
    const BufferId output = out_.like(values);
    out_.add(fmt::format("attention of {} head(s) over {} columns", use.heads, use.width),
             {values, sources, destinations}, {output},
             [=, self = self_, layer = node_.layer](StepContext& on) {
               const Dropout dropout{
                   rate, derive_key(on.seed, SeedUse::attention_dropout, layer, on.pass.epoch)};
               on.nodes.at(self).attention->forward(
                   {on[values], on[sources], on[destinations],
                    use.has_vectors ? on.values(attention.vectors) : FloatRange{}, dropout},
                   on[output]);
             })
        .is_collective = true;
    return output;
  }

  BufferId operator()(const auto& of_pairs) { return write_pair_node(out_, self_, of_pairs); }

 private:
  [[nodiscard]] bool trains() const { return out_.purpose == Purpose::training; }
  [[nodiscard]] bool has_gradient() const { return trains() && node_.learns; }

  static std::string text_of(const Remainder& remainder) {
    const std::string text =
        (remainder.residual ? ", add the residual" : "") + remainder.ending.text;
    return text.empty() ? text : text.substr(2) + ", ";
  }
  static void add_remainder(StepContext& on, const Remainder& remainder, op::Norm& pass) {
    pass.residual = on[remainder.residual];
    pass.input_bias = remainder.ending.epilogue(on).bias;
  }

  // An epoch is one step, so running averages would lag far behind. A pass that fits statistics
  // stores the graph's own instead. The variance is taken about the mean, in a second round, so
  // that a large mean costs no digits.
  void measure_batch(const node::Normalise& norm, BufferId input, const Remainder& remainder) {
    const Count width = node_.width;
    out_.open_node(0, [width, self = self_](StepContext& on) {
      for (const Count size : {width, width, 2 * width, Count{1}})
        on.nodes[self].arrays.push_back(on.device.floats(std::vector<float>(size, 1)));
    });
    const auto run = [=, self = self_](StepContext& on) {
      if (!on.pass.measures_batches()) return;
      const op::Norm pass = norm_operands(on, self, norm, width);
      op::Norm sum{.step = NormStep::sum, .input = on[input], .sums = pass.means};
      add_remainder(on, remainder, sum);
      on.submit(sum);
      on.graph.average(pass.means.buffer, width);
      on.submit(op::Norm{.step = NormStep::sum_squares,
                         .input = on[input],
                         .means = pass.means,
                         .sums = pass.variances});
      on.graph.average(pass.variances.buffer, width);
      if (on.pass.training) {
        const FloatRange one{on.nodes.at(self).arrays[just_one], 0, 1};
        return on.submit(op::Blend{one, on.values(norm.batches), 1, 1, 1});
      }
      on.submit(op::Blend{pass.means, on.values(norm.means), width});
      on.submit(op::Blend{pass.variances, on.values(norm.variances), width});
    };
    const std::string added = text_of(remainder);
    out_.add(fmt::format("{}statistics of {} columns", added, width), {input, remainder.residual},
             {added.empty() ? BufferId{} : input}, run)
        .is_collective = true;
  }

  PlanWriter& out_;
  Value self_;
  const Node& node_;
  TotalRule total_;
  std::map<Value, Remainder>& remainders_;
};

}  // namespace

op::Norm norm_operands(StepContext& on, Value self, const node::Normalise& norm, Count width) {
  op::Norm pass{.by_row = norm.by_row,
                .weight = on.values(norm.weight),
                .bias = on.values(norm.bias),
                .means = on.values(norm.means),
                .variances = on.values(norm.variances)};
  if (norm.by_row || !on.pass.measures_batches()) return pass;
  const std::vector<Floats>& arrays = on.nodes.at(self).arrays;
  pass.means = {arrays[batch_means], 0, width};
  pass.variances = {arrays[batch_variances], 0, width};
  return pass;
}

std::set<Value> only_normalised(const Program& program) {
  const std::vector<std::vector<Value>> readers = program.readers();
  std::set<Value> values;
  for (const Node& reader : program.nodes) {
    const auto* norm = std::get_if<node::Normalise>(&reader.operation);
    if (norm == nullptr || readers[norm->input.node].size() > 1) continue;
    const Node& input = program[norm->input];
    if (!input.constant && input.finish.is_empty() && input.layer == reader.layer)
      values.insert(norm->input);
  }
  return values;
}

void write_forward_pass(PlanWriter& writer) {
  const Program& program = writer.program;
  const bool is_setup = writer.purpose == Purpose::setup;
  Count derived = is_setup ? std::ssize(program.derived) : 0;
  std::map<Value, Remainder> remainders;
  for (const Value value : only_normalised(program)) remainders[value] = {};
  write_hiding(writer);
  for (Value value{0}; value.node < std::ssize(program.nodes); ++value.node) {
    writer.layer = program[value].layer;
    while (derived < std::ssize(program.derived) && program.derived[derived].layer == writer.layer)
      write_derived_weights(writer, derived++);
    if (program[value].constant != is_setup || writer.facts.known.contains(value)) continue;
    writer.set(value, std::visit(ForwardRule(writer, value, remainders), program[value].operation));
  }
  const Node& logits = program[program.output()];
  if (writer.purpose == Purpose::exact && !logits.in_slabs && !program.scores_links())
    writer.hand_over(writer[program.output()], {0, logits.width});
}

}  // namespace halognn
