#include <fmt/ranges.h>

#include "program/rules.h"

namespace halognn {
namespace {

// Each operator writes the steps of one node, and returns the buffer of its value.
class ForwardRule {
 public:
  ForwardRule(PlanWriter& writer, Value self)
      : out_(writer), self_(self), node_(writer.program[self]), finish_(node_.finish) {
    if (!trains()) finish_.dropout = 0;
  }

  BufferId operator()(const node::Removed& /*none*/) { return {}; }
  BufferId operator()(const node::Input& /*none*/) { return {}; }

  BufferId operator()(const node::Combine& combine) {
    std::vector<node::Term> products;
    std::vector<node::Term> others;
    for (const node::Term& term : combine.terms) {
      const bool is_product = term.weights && term.sums.empty() && !out_.program[term.input].sparse;
      (is_product ? products : others).push_back(term);
    }
    // A sum adds to its output for nothing, so sums come last.
    std::ranges::stable_partition(others, [](const node::Term& term) { return term.sums.empty(); });
    const Ending ending = ending_of(combine);
    if (others.empty()) return product(products, ending);

    Total total = out_.total_for(self_);
    if (!products.empty()) out_.add_buffer(total, product(products, Ending()));
    for (const node::Term& term : others) add_term(total, term);
    return ending.text.empty() ? total.buffer : finished(total.buffer, ending);
  }

  BufferId operator()(const node::Activate& activate) {
    const BufferId input = out_[activate.input];
    const Nonlinearity kind = finish_.activation;
    if (finish_.is_empty()) return input;
    if (kind == Nonlinearity::relu || kind == Nonlinearity::none)
      return finished(input, ending_of({}));
    const BufferId output = out_.like(input);
    out_.add(ending_of({}).text.substr(2), {input}, {output},
             [=, finish = finish_](StepContext& on) {
               on.submit(op::Nonlinear{kind, false, on[input], on[output],
                                       on.activation(finish).dropout, on.dataset_rows});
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
    const BufferId output = out_.like(input);
    if (!norm.by_row && out_.facts.trains) measure_batch(norm, input);
    out_.add(fmt::format("{} norm with {}{}", norm.by_row ? "layer" : "batch",
                         out_.name(norm.weight), ending_of({}).text),
             {input}, {output},
             [=, self = self_, width = node_.width, finish = finish_](StepContext& on) {
               op::Norm pass = norm_operands(on, self, norm, width);
               pass.input = on[input];
               pass.output = on[output];
               pass.activation = on.activation(finish);
               on.submit(pass);
             });
    return output;
  }

  BufferId operator()(const node::Messages& messages) {
    const MessageUse use{node_.width, messages.combines, messages.reducer, has_gradient()};
    const Count matrices = !has_gradient() ? 0 : picks_one(use.reducer) ? 2 : 1;
    out_.open(use.reducer == Reducer::sum ? 0 : out_.entries({}, matrices * use.width),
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
    const Count heads = out_.program[attention.source_terms].width;
    const MessageUse use{node_.width, Operator::mul, Reducer::sum, has_gradient()};
    const Count arrays = (has_gradient() ? 3 : 1) + (attention.dropout > 0 ? 1 : 0);
    out_.open(out_.entries({RowSet::Kind::edges, {SumRule::Loops::exactly_one}}, arrays * heads),
              [=, self = self_](StepContext& on) {
                EdgeGraph& edges = on.graph.edges(SumRule::Loops::exactly_one);
                on.nodes[self].softmax.emplace(edges, heads, use.needs_backward,
                                               attention.dropout > 0);
                on.nodes[self].messages.emplace(edges, use);
              });
    const BufferId values = out_[attention.values];
    const BufferId sources = out_[attention.source_terms];
    const BufferId destinations = out_[attention.destination_terms];
    const BufferId output = out_.like(values);
    const float rate = trains() ? attention.dropout : 0;
    out_.add(fmt::format("attention of {} head(s) over {} columns", heads, use.width),
             {values, sources, destinations}, {output},
             [=, self = self_, layer = node_.layer](StepContext& on) {
               NodeState& state = on.nodes.at(self);
               const Dropout dropout{
                   rate, derive_key(on.seed, SeedUse::attention_dropout, layer, on.pass.epoch)};
               state.messages->forward(
                   on[values], state.softmax->forward(on[sources], on[destinations], dropout),
                   on[output]);
             })
        .is_collective = true;
    return output;
  }

 private:
  // The biases, activation and dropout that are applied as a node's rows are stored.
  struct Ending {
    std::string text;  // Each of its parts follows a comma.
    std::function<op::Epilogue(StepContext&)> epilogue = [](StepContext& /*on*/) {
      return op::Epilogue{};
    };
  };

  [[nodiscard]] bool trains() const { return out_.purpose == Purpose::training; }
  [[nodiscard]] bool has_gradient() const { return trains() && node_.learns; }

  Ending ending_of(const node::Combine& combine) {
    std::string text;
    for (const Weights& bias : combine.biases) text += ", add " + out_.name(bias);
    if (combine.constant != 0) text += fmt::format(", add {}", combine.constant);
    if (finish_.activation != Nonlinearity::none)
      text += fmt::format(", {}", name_of(finish_.activation));
    if (finish_.dropout > 0) text += fmt::format(", dropout {}", finish_.dropout);

    // An epilogue has one bias, so several are added up first.
    const bool adds_up = combine.biases.size() > 1 || combine.constant != 0;
    const Count width = node_.width;
    if (adds_up) {
      out_.open(0, [width, self = self_, constant = combine.constant](StepContext& on) {
        on.nodes[self].arrays = {on.device.floats(std::vector(2 * width, constant))};
      });
    }
    return {text, [=, self = self_, biases = combine.biases, finish = finish_](StepContext& on) {
              FloatRange bias = biases.empty() ? FloatRange{} : on.values(biases[0]);
              if (adds_up) {
                bias = {on.nodes.at(self).arrays[0], 0, width};
                on.submit(op::Blend{bias.part(width, width), bias, width});
                for (const Weights& each : biases)
                  on.submit(op::Blend{on.values(each), bias, width, 1, 1});
              }
              return op::Epilogue{bias, on.activation(finish), on.dataset_rows};
            }};
  }

  BufferId finished(BufferId input, const Ending& ending) {
    const BufferId output = node_.sparse ? out_[self_] : out_.like(input);
    out_.add(ending.text.substr(2), {input}, {output},
             [=](StepContext& on) {
               on.submit(op::Activate{on[input], on[output], ending.epilogue(on)});
             })
        .reusable = input;
    return output;
  }

  BufferId product(const std::vector<node::Term>& terms, const Ending& ending,
                   std::vector<BufferId> inputs) {
    std::vector<std::string> names;
    names.reserve(terms.size());
    for (const node::Term& term : terms) names.push_back(out_.name(term.weights));
    const BufferId output = out_.new_buffer(out_.shape(inputs[0]).rows, node_.width);
    out_.add(fmt::format("product with {}{}", fmt::join(names, " and "), ending.text), inputs,
             {output}, [=](StepContext& on) {
               op::Linear linear{{}, on[output], ending.epilogue(on)};
               for (std::size_t at = 0; at < terms.size(); ++at)
                 linear.terms.push_back({on[inputs[at]], on.values(terms[at].weights)});
               on.submit(linear);
             });
    return output;
  }
  BufferId product(const std::vector<node::Term>& terms, const Ending& ending) {
    std::vector<BufferId> inputs;
    inputs.reserve(terms.size());
    for (const node::Term& term : terms) inputs.push_back(out_[term.input]);
    return product(terms, ending, inputs);
  }

  void add_term(Total& total, const node::Term& term) {
    const BufferId input = out_[term.input];
    if (term.is_copy()) return out_.add_copy(total, input, term, Way::forward);
    if (term.sums.empty()) return out_.add_buffer(total, product({term}, Ending()));
    const std::optional<RowSet> fewer = out_.fewer_rows(term);
    open_sums(term, fewer.value_or(RowSet{}));
    if (!fewer) {
      return out_.add_sums(total, term.weights ? product({term}, Ending()) : input, term.sums,
                           Way::forward);
    }
    // The rows of a sparse matrix cannot be taken, so there the product comes first.
    const BufferId messages = out_.program[term.input].sparse
                                  ? out_.take_rows(product({term}, Ending()), *fewer)
                                  : product({term}, Ending(), {out_.take_rows(input, *fewer)});
    Total part{*fewer, total.width};
    out_.add_sums(part, messages, term.sums, Way::forward);
    out_.add_rows(total, part.buffer);
  }

  void open_sums(const node::Term& term, const RowSet& rows) {
    const bool last_layer = node_.layer == out_.program.depth() - 1;
    const bool goes_back = trains() && (term.weights || out_.program[term.input].learns);
    const bool keeps_correction = trains() && out_.facts.exchange.delays(last_layer);
    for (const node::Sum& sum : term.sums) {
      const AggregatorUse use{node_.width, trains(), goes_back, last_layer, sum.training_rows_only};
      // The correction may be stored in 16 bits.
      out_.open(keeps_correction ? out_.entries(rows, use.width) / 2 : 0, [=](StepContext& on) {
        const std::uint64_t key = derive_key(on.seed, SeedUse::wire_rounding);
        on.sums.emplace(sum.number,
                        on.graph.aggregator(sum.rule, use, on.exchange,
                                            derive_key(key, on.graph.ranks().rank(), sum.number)));
      });
    }
  }

  // An epoch is one step, so running averages would lag far behind. A pass that fits statistics
  // stores the graph's own instead. The variance is taken about the mean, in a second round, so
  // that a large mean costs no digits.
  void measure_batch(const node::Normalise& norm, BufferId input) {
    const Count width = node_.width;
    out_.open(0, [width, self = self_](StepContext& on) {
      for (const Count size : {width, width, 2 * width, Count{1}})
        on.nodes[self].arrays.push_back(on.device.floats(std::vector<float>(size, 1)));
    });
    const auto run = [=, self = self_](StepContext& on) {
      if (!on.pass.training && !on.pass.fits_statistics) return;
      op::Norm pass = norm_operands(on, self, norm, width);
      pass.step = NormStep::sum_squares;
      pass.input = on[input];
      pass.sums = pass.variances;
      on.submit(op::SumColumns{pass.input, pass.means});
      on.graph.average(pass.means.buffer, width);
      on.submit(pass);
      on.graph.average(pass.variances.buffer, width);
      if (on.pass.training) {
        const FloatRange one{on.nodes.at(self).arrays[just_one], 0, 1};
        return on.submit(op::Blend{one, on.values(norm.batches), 1, 1, 1});
      }
      on.submit(op::Blend{pass.means, on.values(norm.means), width});
      on.submit(op::Blend{pass.variances, on.values(norm.variances), width});
    };
    out_.add(fmt::format("statistics of {} columns", width), {input}, {}, run).is_collective = true;
  }

  PlanWriter& out_;
  Value self_;
  const Node& node_;
  Finish finish_;
};

void derive_weights(PlanWriter& out, Count index) {
  const DerivedWeights how = out.program.derived[index];
  const Weights self{index, 0, true};
  constexpr std::array verbs{"copy", "spread the heads of", "mix the bases of"};
  out.add(
      fmt::format("{} {}", verbs.at(static_cast<std::size_t>(how.kind)), out.name(self)), {}, {},
      [=](StepContext& on) {
        const FloatRange source = on.values(how.source);
        if (how.kind == DerivedWeights::Kind::composed) {
          return on.submit(op::MultiplyWeights{how.parts, how.bases, source.size / how.bases,
                                               on.values(how.shares), source, on.values(self)});
        }
        const Count run = source.size / how.parts;
        on.submit(op::Blend{source, on.values(self), run, 1, 0, how.parts, run, source.size + run});
      });
}

}  // namespace

op::Norm norm_operands(StepContext& on, Value self, const node::Normalise& norm, Count width) {
  op::Norm pass{.by_row = norm.by_row,
                .weight = on.values(norm.weight),
                .bias = on.values(norm.bias),
                .dataset_rows = on.dataset_rows,
                .means = on.values(norm.means),
                .variances = on.values(norm.variances)};
  if (norm.by_row || !(on.pass.training || on.pass.fits_statistics)) return pass;
  const std::vector<Floats>& arrays = on.nodes.at(self).arrays;
  pass.means = {arrays[batch_means], 0, width};
  pass.variances = {arrays[batch_variances], 0, width};
  return pass;
}

void write_forward_pass(PlanWriter& writer) {
  const Program& program = writer.program;
  const bool is_setup = writer.purpose == Purpose::setup;
  Count derived = is_setup ? std::ssize(program.derived) : 0;
  for (Value value{0}; value.node < std::ssize(program.nodes); ++value.node) {
    writer.layer = program[value].layer;
    while (derived < std::ssize(program.derived) && program.derived[derived].layer == writer.layer)
      derive_weights(writer, derived++);
    if (program[value].constant != is_setup || writer.facts.known.contains(value)) continue;
    writer.set(value, std::visit(ForwardRule(writer, value), program[value].operation));
  }
}

}  // namespace halognn
