#include "program/total_rules.h"

#include <fmt/ranges.h>

#include "base/slab_matrix.h"

namespace halognn {
namespace {

bool has_sums(const node::Term& term) { return !term.sums.empty(); }

// The terms that give one slab of a total's columns.
std::vector<node::Term> terms_for(const Columns& slab, std::vector<node::Term> terms) {
  for (node::Term& term : terms) {
    term.weights = term.weights.for_outputs(slab.first, slab.width);
    term.from += slab.first;
    term.width = slab.width;
  }
  return terms;
}

}  // namespace

TotalRule::TotalRule(PlanWriter& writer, Value self)
    : out_(writer), self_(self), node_(writer.program[self]), finish_(node_.finish) {
  if (out_.purpose != Purpose::training) finish_.dropout = 0;
}

NodeEnding TotalRule::ending_of(const node::Combine& combine) {
  std::string text;
  for (const Weights& bias : combine.biases) text += ", add " + out_.name(bias);
  if (combine.constant != 0) text += fmt::format(", add {}", combine.constant);
  if (finish_.activation != Nonlinearity::none)
    text += fmt::format(", {}", name_of(finish_.activation));
  if (finish_.dropout > 0) text += fmt::format(", dropout {}", finish_.dropout);
  if (node_.packed) text += ", pack";

  // An epilogue has one bias, so several are added up first.
  const bool adds_up = combine.biases.size() > 1 || combine.constant != 0;
  const Count width = node_.width;
  if (adds_up) {
    out_.open_node(0, [width, self = self_, constant = combine.constant](StepContext& on) {
      on.nodes[self].arrays = {on.device.floats(std::vector(2 * width, constant))};
    });
  }
  const Vertices vertices = node_.rows.vertices;
  if (finish_.dropout > 0) out_.open([=](StepContext& on) { on.open_dataset_rows(vertices); });
  return {text, [=, self = self_, biases = combine.biases, finish = finish_](StepContext& on) {
            FloatRange bias = biases.empty() ? FloatRange{} : on.values(biases[0]);
            if (adds_up) {
              bias = {on.nodes.at(self).arrays[0], 0, width};
              on.submit(op::Blend{bias.part(width, width), bias, width});
              for (const Weights& each : biases)
                on.submit(op::Blend{on.values(each), bias, width, 1, 1});
            }
            return op::Epilogue{bias, on.activation(finish), on.rows_for(finish, vertices)};
          }};
}

BufferId TotalRule::finished(BufferId input, const NodeEnding& ending) {
  if (ending.text.empty()) return input;
  const BufferId output = node_.sparse ? out_[self_] : out_.buffer_for(self_);
  out_.add(ending.text.substr(2), {input}, {output},
           [=](StepContext& on) {
             on.submit(op::Activate{on[input], on[output], ending.epilogue(on)});
           })
      .reusable = input;
  return output;
}

BufferId TotalRule::write(const node::Combine& combine, Remainder* remainder) {
  for (const node::Term& term : combine.terms) {
    if (!term.first_sum) continue;
    out_.first_sums[term.first_sum->number] =
        sum_in_slabs({.input = term.input, .sums = {*term.first_sum}},
                     out_.new_buffer(node_.rows, out_.program[term.input].width));
  }
  if (node_.in_slabs) return write_in_slabs(combine);
  const node::Term* sum = node_.lone_sum();
  // The features and their sum are then never held together.
  if (sum != nullptr && out_.may_overwrite(sum->input) && node_.width > 2 * slab_columns &&
      sum->sums.size() == 1)
    return finished(sum_in_slabs(*sum, out_[sum->input]), ending_of(combine));

  std::vector<node::Term> terms = combine.terms;
  const NodeEnding ending = ending_of(combine);
  if (std::ranges::all_of(terms, [&](const node::Term& term) { return is_product(term); }))
    return product(terms, inputs_of(terms), out_.buffer_for(self_), ending);
  if (remainder == nullptr || std::ranges::none_of(terms, has_sums))
    return finished(total_of(terms, node_.width), ending);

  const auto residual = std::ranges::find_if(terms, [&](const node::Term& term) {
    return out_.program.adds_whole_input(term, node_.width);
  });
  *remainder = {residual == terms.end() ? BufferId{} : out_[residual->input], ending};
  if (residual != terms.end()) terms.erase(residual);
  return total_of(terms, node_.width);
}

// A slab ends only after the next one's first product, so that its rows travel meanwhile.
BufferId TotalRule::write_in_slabs(const node::Combine& combine) {
  const NodeEnding ending = ending_of(combine);
  const BufferId output = node_.packed ? out_.buffer_for(self_) : BufferId{};
  // Plain products are made as a slab ends, which saves writing them out and reading them back.
  std::vector<node::Term> early;
  std::vector<node::Term> late;
  for (const node::Term& term : combine.terms)
    (output && is_product(term) ? late : early).push_back(term);
  BufferId sums;
  Columns last{};
  const auto end_last = [&] {
    if (late.empty()) return end_slab(sums, last, ending, output);
    product(terms_for(last, late), inputs_of(late), output, ending, sums, last.first);
  };
  for (const Columns& slab : slabs_of(node_.width)) {
    const std::vector<node::Term> terms = terms_for(slab, early);
    const auto summed = std::ranges::find_if(terms, has_sums);
    const bool overlaps = out_.facts.has_peers && summed != terms.end();
    const BufferId messages = overlaps ? product(*summed, slab.width) : BufferId{};
    if (sums) end_last();
    sums = total_of(terms, slab.width, messages);
    last = slab;
  }
  end_last();
  return output;
}

void TotalRule::end_slab(BufferId sums, const Columns& slab, const NodeEnding& ending,
                         BufferId output) {
  if (output) {
    out_.add(ending.text.substr(2), {sums}, {output}, [=](StepContext& on) {
      on.submit(op::Activate{on[sums], on[output], ending.epilogue(on), slab.first});
    });
    return;
  }
  const BufferId logits = ending.text.empty() ? sums : out_.like(sums);
  if (logits != sums) {
    out_.add(ending.text.substr(2), {sums}, {logits},
             [=](StepContext& on) {
               op::Epilogue epilogue = ending.epilogue(on);
               if (epilogue.bias.size > 0)
                 epilogue.bias = epilogue.bias.part(slab.first, slab.width);
               on.submit(op::Activate{on[sums], on[logits], epilogue});
             })
        .reusable = sums;
  }
  out_.hand_over(logits, slab);
}

// The output may be the input.
BufferId TotalRule::sum_in_slabs(const node::Term& term, BufferId output) {
  for (const Columns& slab : slabs_of(out_.shape(output).width)) {
    Total sums{node_.rows, slab.width};
    open_sums(term, node_.rows, slab.width);
    out_.add_sums(sums, out_.columns_of(out_[term.input], slab), term.sums, Way::forward);
    out_.put_columns(sums.buffer, output, slab);
  }
  return output;
}

BufferId TotalRule::total_of(const std::vector<node::Term>& terms, Count width, BufferId messages) {
  std::vector<node::Term> products;
  std::vector<node::Term> others;
  for (const node::Term& term : terms) (is_product(term) ? products : others).push_back(term);
  // A sum adds to its output for nothing, so sums come last.
  std::ranges::stable_partition(others, std::not_fn(has_sums));
  Total total{node_.rows, width};
  if (!products.empty()) {
    out_.add_buffer(total, product(products, inputs_of(products),
                                   out_.new_buffer(node_.rows, width), NodeEnding()));
  }
  for (const node::Term& term : others)
    add_term(total, term, has_sums(term) ? std::exchange(messages, {}) : BufferId{});
  return total.buffer;
}

std::vector<BufferId> TotalRule::inputs_of(const std::vector<node::Term>& terms) {
  std::vector<BufferId> inputs;
  inputs.reserve(terms.size());
  for (const node::Term& term : terms)
    inputs.push_back(term.first_sum ? out_.first_sums.at(term.first_sum->number)
                                    : out_[term.input]);
  return inputs;
}

BufferId TotalRule::product(const std::vector<node::Term>& terms,
                            const std::vector<BufferId>& inputs, BufferId output,
                            const NodeEnding& ending, BufferId addend, Count first_column) {
  std::vector<BufferId> reads = inputs;
  reads.push_back(addend);
  std::vector<std::string> names;
  names.reserve(terms.size());
  for (const node::Term& term : terms) names.push_back(out_.name(term.weights));
  out_.add(fmt::format("{}product with {}{}", addend ? "add the " : "", fmt::join(names, " and "),
                       ending.text),
           reads, {output}, [=](StepContext& on) {
             op::Linear linear{{}, on[output], ending.epilogue(on), on[addend], first_column};
             for (std::size_t at = 0; at < terms.size(); ++at)
               linear.terms.push_back({on[inputs[at]], on.values(terms[at].weights)});
             on.submit(linear);
           });
  return output;
}

BufferId TotalRule::product(const node::Term& term, Count width, BufferId input) {
  if (!input) input = out_[term.input];
  return product({term}, {input}, out_.new_buffer(out_.shape(input).rows, width), NodeEnding());
}

void TotalRule::add_term(Total& total, const node::Term& term, BufferId messages) {
  const BufferId input = out_[term.input];
  const Count width = total.width;
  if (term.is_copy()) return out_.add_copy(total, input, term, Way::forward);
  if (term.sums.empty()) return out_.add_buffer(total, product(term, width));
  const std::optional<RowSet> fewer = out_.fewer_rows(term);
  open_sums(term, fewer.value_or(RowSet{}), width);
  if (!fewer) {
    if (!messages) messages = term.weights ? product(term, width) : input;
    return out_.add_sums(total, messages, term.sums, Way::forward);
  }
  // The rows of a sparse matrix cannot be taken, so there the product comes first.
  messages = out_.program[term.input].sparse ? out_.take_rows(product(term, width), *fewer)
                                             : product(term, width, out_.take_rows(input, *fewer));
  Total part{*fewer, width};
  out_.add_sums(part, messages, term.sums, Way::forward);
  out_.add_rows(total, part.buffer);
}

void TotalRule::open_sums(const node::Term& term, const RowSet& rows, Count width) {
  const bool trains = out_.purpose == Purpose::training;
  const ExchangeOptions exchange = trains ? out_.facts.exchange : ExchangeOptions{};
  const bool last_layer =
      node_.layer == out_.program.depth() - (out_.program.has_decoder() ? 2 : 1);
  const bool goes_back = trains && (term.weights || out_.program[term.input].learns);
  for (const node::Sum& sum : term.sums) {
    const AggregatorUse use{width, sum.reach, goes_back, last_layer};
    const SumKey key = out_.key_of(sum, width);
    out_.plan.reaches.emplace(sum.rule, sum.reach);
    // The correction may be stored in 16 bits.
    if (exchange.delays(last_layer)) out_.plan.opened_floats += out_.entries(rows, width) / 2;
    out_.open([=](StepContext& on) {
      if (on.sums.contains(key)) return;
      const std::uint64_t rounding = derive_key(derive_key(on.seed, SeedUse::wire_rounding),
                                                on.graph.ranks().rank(), sum.number);
      on.sums.emplace(key, on.graph.aggregator(sum.rule, use, exchange, rounding));
    });
  }
}

}  // namespace halognn
