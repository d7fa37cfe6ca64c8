#include <fmt/format.h>

#include "program/derived_rules.h"
#include "program/gradient_totals.h"
#include "program/pair_rules.h"
#include "program/rules.h"

namespace halognn {
namespace {

// Visits the nodes from the last to the first. Each operator takes the gradient of one node, sets
// those of its parameters, and adds to those of its inputs.
class BackwardPass {
 public:
  explicit BackwardPass(PlanWriter& writer)
      : out_(writer),
        program_(writer.program),
        readers_(program_.readers()),
        only_normalised_(only_normalised(program_)),
        totals_(writer) {}

  void write() {
    const BufferId logits =
        program_.scores_links() ? BufferId{} : out_.own(out_[program_.output()]);
    out_.add("loss, and its gradient", {}, {logits},
             [=](StepContext& on) { on.find_loss(on[logits]); });
    if (logits) out_.add_buffer(total(program_.output()), logits);
    totals_.complete(program_.output());
    self_ = program_.output();
    for (out_.layer = program_.depth() - 1; out_.layer >= 0; --out_.layer) {
      if (out_.layer == 0) {
        out_.add("start summing the later layers' gradients over the ranks", {}, {},
                 [](StepContext& on) { on.later_layers_done(); })
            .is_collective = true;
      }
      for (; self_ && program_[self_].layer == out_.layer; --self_.node) write_node();
      // A layer's gradients must be final here, since the ranks sum them during the first layer.
      totals_.add_all_waiting();
      write_derived_gradients(out_);
    }
  }

  void operator()(const node::Removed& /*none*/) {}
  void operator()(const node::Input& /*none*/) {}
  void operator()(const node::PairFeatures& /*none*/) {}

  void operator()(const node::PairEnd& end) {
    write_end_gradient(out_, self_, end, gradient_, total(end.input));
  }
  void operator()(const node::LinkScores& scores) {
    write_scores_gradient(out_, self_, scores, total(scores.input));
  }

  void operator()(const node::Combine& combine) {
    write_bias_gradients(combine.biases);
    for (const node::Term& term : combine.terms) {
      if (term.weights) {
        write_product_gradient(term);
      } else if (learns(term.input) && term.is_copy()) {
        out_.add_copy(total(term.input), gradient_, term, Way::backward);
      } else if (learns(term.input)) {
        out_.add_sums(total(term.input), dense_gradient(), term.sums, Way::backward);
      }
    }
  }

  void operator()(const node::Take& take) { totals_.add_part(take.input, gradient_); }

  void operator()(const node::Interleave& types) {
    for (const Value part : types.parts)
      out_.add_buffer(total(part), out_.take_rows(dense_gradient(), program_[part].rows));
  }

  void operator()(const node::Activate& activate) {
    const Finish finish = program_[self_].finish;
    const Vertices vertices = program_[self_].rows.vertices;
    const BufferId given = dense_gradient();
    BufferId found = given;  // It has already gone back through ReLU.
    if (finish.activation == Nonlinearity::none) {
      found = out_.like(given);
      out_.add(
              "gradient of dropout", {given}, {found},
              [=](StepContext& on) {
                on.submit(op::Activate{on[given],
                                       on[found],
                                       {{}, on.activation(finish), on.rows_for(finish, vertices)}});
              })
          .reusable = given;
    } else if (finish.activation != Nonlinearity::relu) {
      // The slope cannot be told from the output, so this reads the input and redraws the dropout.
      found = out_.own(out_[activate.input]);
      out_.add(
          fmt::format("gradient of {}", name_of(finish.activation)), {given}, {found},
          [=](StepContext& on) {
            on.submit(op::Nonlinear{finish.activation, true, on[found], on[given],
                                    on.activation(finish).dropout, on.rows_for(finish, vertices)});
          });
    }
    out_.add_buffer(total(activate.input), found);
  }

  void operator()(const node::Multiply& multiply) {
    for (const auto& [one, other] :
         {std::pair(multiply.left, multiply.right), {multiply.right, multiply.left}}) {
      if (!learns(one)) continue;
      const PlanWriter::Target to = out_.into(total(one));
      const BufferId factor = out_[other];
      out_.add(
          "gradient of multiplied entries", {gradient_, factor}, {to.buffer},
          [=, given = gradient_](StepContext& on) {
            on.submit(op::MultiplyEntries{on[given], on[factor], on[to.buffer], to.accumulate});
          });
    }
  }

  void operator()(const node::Normalise& norm) {
    const Count width = program_[self_].width;
    const auto operands = [=, self = self_, given = gradient_](StepContext& on, NormStep step,
                                                               BufferId input) {
      op::Norm pass = norm_operands(on, self, norm, width);
      pass.step = step;
      pass.input = on[input];
      pass.output = on[given];
      return pass;
    };
    const auto add_sums = [=](StepContext& on, op::Norm& pass) {
      pass.sums = on.gradient(norm.weight);
      pass.bias_sums = on.gradient(norm.bias);
    };
    const BufferId input = out_[norm.input];
    const std::string weights = out_.name(norm.weight) + " and its bias";
    if (!norm.by_row || !learns(norm.input)) {
      out_.add("gradients of " + weights, {gradient_, input}, {}, [=](StepContext& on) {
        op::Norm pass = operands(on, NormStep::weight_gradient, input);
        add_sums(on, pass);
        on.submit(pass);
      });
    }
    if (!learns(norm.input)) return;
    const BufferId found = out_.own(input);
    const Weights input_bias = bias_found_by_norm(norm.input);
    const auto run = [=, self = self_](StepContext& on) {
      op::Norm pass = operands(on, NormStep::input_gradient, found);
      pass.input_sums = on.gradient(input_bias);
      if (norm.by_row) {
        add_sums(on, pass);
      } else {
        const FloatsId means = on.nodes.at(self).arrays[gradient_means];
        pass.mean_gradients = {means, 0, width};
        pass.mean_products = {means, width, width};
        on.submit(op::Blend{on.gradient(norm.bias), pass.mean_gradients, width});
        on.submit(op::Blend{on.gradient(norm.weight), pass.mean_products, width});
        on.graph.average(means, 2 * width);
      }
      on.submit(pass);
    };
    out_.add(fmt::format("gradient of the norm's input{}{}", norm.by_row ? ", of " + weights : "",
                         input_bias ? ", and of " + out_.name(input_bias) : ""),
             {gradient_}, {found}, run)
        .is_collective = !norm.by_row;
    out_.add_buffer(total(norm.input), found);
  }

  void operator()(const node::Messages& messages) {
    const BufferId sources = out_[messages.sources];
    const BufferId vectors = out_[messages.edge_vectors];
    const PlanWriter::Target to =
        learns(messages.sources) ? out_.into(total(messages.sources)) : PlanWriter::Target{};
    out_.add("gradient of the messages", {gradient_, sources, vectors}, {to.buffer},
             [=, self = self_, given = gradient_](StepContext& on) {
               MessagePassing& passing = *on.nodes.at(self).messages;
               passing.start_backward(on[given]);
               if (to.buffer) passing.find_source_gradient(on[to.buffer], to.accumulate);
             })
        .is_collective = true;
    if (!learns(messages.edge_vectors)) return;
    const BufferId found = out_.like(vectors);
    out_.add("gradient of the edges' values", {gradient_, sources, vectors}, {found},
             [=, self = self_](StepContext& on) {
               on.nodes.at(self).messages->find_edge_gradient({on[found]});
             })
        .reusable = vectors;
    out_.add_buffer(total(messages.edge_vectors), found);
  }

  void operator()(const node::Attention& attention) {
    const PlanWriter::Target to = out_.into(total(attention.values));
    const BufferId values = out_[attention.values];
    const bool is_given_terms = static_cast<bool>(attention.destination_terms);
    const BufferId terms =
        is_given_terms ? out_[attention.destination_terms] : out_.source_terms.at(self_);
    const BufferId destinations = out_.like(terms);
    const BufferId side = out_.like(terms);
    const BufferId room = out_.new_buffer({}, HeadStatistics::columns * attention.heads);
    const auto run = [=, self = self_, given = gradient_](StepContext& on) {
      on.nodes.at(self).attention->backward(
          on[given], {{on[to.buffer], to.accumulate}, on[destinations], on[side], on[room]});
      if (is_given_terms)
        return on.submit(op::SumColumns{on[side], on.gradient(attention.vectors)});
      const auto end = [&](const Weights& vectors, BufferId gradient) {
        return op::FindTerms::End{on.values(vectors), on[gradient], on.gradient(vectors)};
      };
      on.submit(op::FindTerms{
          on[values],
          {end(attention.vectors, side), end(attention.destination_vectors, destinations)},
          on[to.buffer]});
    };
    out_.add("gradient of attention, and of its vectors", {gradient_, values, terms},
             {to.buffer, destinations, side, room}, run)
        .is_collective = true;
    if (is_given_terms) out_.add_buffer(total(attention.destination_terms), destinations);
  }

 private:
  [[nodiscard]] bool learns(Value value) const { return value && program_[value].learns; }
  Total& total(Value value) { return totals_[value]; }
  BufferId dense_gradient() {
    return gradient_ = out_.columns_of(gradient_, {0, program_[self_].width});
  }

  void write_node() {
    if (!learns(self_)) return;
    gradient_ = total(self_).buffer;
    std::visit(*this, program_[self_].operation);
    const std::vector<Value> inputs = program_[self_].inputs();
    for (const Value input : std::set(inputs.begin(), inputs.end())) {
      if (!learns(input) || readers_[input.node].front() == self_) totals_.complete(input);
    }
  }

  void write_product_gradient(const node::Term& term) {
    if (term.first_sum)
      return totals_.add_through_sum(term.input, *term.first_sum, {gradient_, term.weights});
    if (term.sums.empty()) return totals_.add_later(term.input, {gradient_, term.weights});
    if (program_[self_].in_slabs) return write_slab_gradients(term);
    const std::optional<RowSet> fewer = out_.fewer_rows(term);
    const BufferId given = dense_gradient();
    Total spread{fewer.value_or(program_[term.input].rows), program_[self_].width};
    out_.add_sums(spread, fewer ? out_.take_rows(given, *fewer) : given, term.sums, Way::backward);
    if (!fewer) return totals_.add_later(term.input, {spread.buffer, term.weights});
    if (program_[term.input].sparse) {
      Total whole = out_.total_for(self_);
      out_.add_rows(whole, spread.buffer);
      totals_.add_now(term.input, {whole.buffer, term.weights});
    } else if (const BufferId part =
                   totals_.gradient_of_rows(term.input, out_.take_rows(out_[term.input], *fewer),
                                            {spread.buffer, term.weights})) {
      out_.add_rows(total(term.input), part);
    }
  }

  // Across ranks a slab's products wait for the next slab's sum, whose rows travel meanwhile.
  void write_slab_gradients(const node::Term& term) {
    std::optional<ProductGradient> waiting;
    const auto run_waiting = [&] {
      if (waiting) totals_.add_now(term.input, *waiting);
      waiting.reset();
    };
    for (const Columns& slab : slabs_of(program_[self_].width)) {
      if (!out_.facts.has_peers) run_waiting();
      Total spread{program_[term.input].rows, slab.width};
      out_.add_sums(spread, out_.columns_of(gradient_, slab), term.sums, Way::backward);
      run_waiting();
      waiting = {spread.buffer, term.weights.for_outputs(slab.first, slab.width)};
    }
    run_waiting();
  }

  // A layer norm sums the gradient of its input as it finds it, which is that of the input's bias.
  [[nodiscard]] Weights bias_found_by_norm(Value value) const {
    const auto* total = std::get_if<node::Combine>(&program_[value].operation);
    if (total == nullptr || total->biases.empty() || !only_normalised_.contains(value)) return {};
    const auto& norm = std::get<node::Normalise>(program_[readers_[value.node][0]].operation);
    return norm.by_row ? total->biases[0] : Weights{};
  }

  // Batch norm subtracts the mean, and with it a bias that was added just before. The true gradient
  // is then zero, and Adam would turn its rounding noise into full steps.
  [[nodiscard]] bool is_cancelled_by_batch_norm() const {
    const std::vector<Value>& readers = readers_[self_.node];
    return program_[self_].finish.is_empty() && !readers.empty() &&
           std::ranges::all_of(readers, [&](Value reader) {
             const auto* norm = std::get_if<node::Normalise>(&program_[reader].operation);
             return norm != nullptr && !norm->by_row;
           });
  }

  void write_bias_gradients(const std::vector<Weights>& biases) {
    if (biases.empty()) return;
    if (!bias_found_by_norm(self_)) {
      const BufferId given = is_cancelled_by_batch_norm() ? BufferId{} : gradient_;
      out_.add(fmt::format("{} of {}", given ? "gradient" : "zero gradient", out_.name(biases[0])),
               {given}, {}, [=](StepContext& on) {
                 const FloatRange first = on.gradient(biases[0]);
                 given ? on.submit(op::SumColumns{on[given], first})
                       : on.submit(op::Blend{on.values(biases[0]), first, first.size, 0});
               });
    }
    for (const Weights& bias : std::span(biases).subspan(1)) {
      out_.add("the same gradient for " + out_.name(bias), {}, {}, [=](StepContext& on) {
        on.submit(op::Blend{on.gradient(biases[0]), on.gradient(bias), on.gradient(bias).size});
      });
    }
  }

  PlanWriter& out_;
  const Program& program_;
  std::vector<std::vector<Value>> readers_;
  std::set<Value> only_normalised_;
  GradientTotals totals_;
  Value self_;         // The node that is being visited.
  BufferId gradient_;  // Its gradient, which has been taken back through its ReLU if it has one.
};

}  // namespace

void write_backward_pass(PlanWriter& writer) { BackwardPass(writer).write(); }

}  // namespace halognn
