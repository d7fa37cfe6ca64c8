#include "train/placed_model.h"

#include <cmath>

#include "base/byte_size.h"
#include "base/error.h"
#include "comm/mpi/host_share.h"
#include "model/local_weights.h"
#include "program/rewrites.h"
#include "program/row_demand.h"
#include "train/pair_passes.h"

namespace halognn {
namespace {

// The constants that are one sum of the features, which other models may need too.
std::map<Value, SumRule> first_sums_of(const Program& program) {
  std::map<Value, SumRule> sums;
  for (Value value{0}; value.node < std::ssize(program.nodes); ++value.node) {
    const Node& made = program[value];
    const node::Term* term = made.lone_sum();
    if (term != nullptr && made.constant && term->input == Value{0})
      sums[value] = term->sums[0].rule;
  }
  return sums;
}

void require_same_plans(Communicator& ranks, const Plans& plans) {
  const std::vector<std::uint64_t> all = ranks.all_gather(plans.fingerprint());
  ranks.together([&] {
    if (all[ranks.rank()] == all[0]) return;
    throw std::runtime_error(
        "the ranks planned different steps; run one build on all, with shards of one partition");
  });
}

Count widest_layer(const Architecture& architecture) {
  return std::ranges::max(architecture.layers, {}, &LayerSpec::width).width;
}

PlanFacts facts_for(DistributedGraph& routes, const ModelUse& use,
                    const std::map<Goal, PairPlan>& pairs) {
  const auto rows_of = [&routes, &pairs](const RowSet& rows) {
    if (rows.kind == RowSet::Kind::pairs) return pairs.at(rows.vertices.goal).size();
    if (rows.kind == RowSet::Kind::typed_nodes) return routes.rows_of_type(rows.type).size;
    return rows.kind == RowSet::Kind::nodes   ? routes.demand().size(rows.vertices)
           : rows.kind == RowSet::Kind::edges ? routes.edges(rows.rule.loops).size()
                                              : routes.rows_of(rows.rule).size;
  };
  // With no edge cut, every exchange is exact, and this one is the cheapest.
  return {.trains = use.training.has_value(),
          .exchange = routes.cut_share() == 0 ? ExchangeOptions{} : use.exchange,
          .has_peers = routes.ranks().size() > 1,
          .gives_embeddings = use.gives_embeddings,
          .hidden_share = use.training ? use.training->hidden_share : 0,
          .rows = rows_of,
          .precision = routes.device().precision()};
}

// Collective. Gives each pass of a rewritten program only the rows that it needs, and its layouts.
Programs programs_for(const Program& whole, const ModelUse& use, const PlanFacts& facts,
                      DistributedGraph& routes, Count width) {
  const bool packs = routes.device().packs();
  const bool all_pack = !routes.ranks().any(!packs);
  const auto form_for = [&](Goal goal) {
    const bool is_exact = goal != Goal::loss || facts.exchange.is_exact();
    const Count sets = goal == Goal::everything || !is_exact ? 0 : demanded_sets(whole);
    Program program = demanded(whole, goal, routes.compact_sets(goal, sets, width));
    if (packs) {
      choose_layouts(program, {goal == Goal::loss, all_pack && is_exact,
                               use.gives_embeddings ? program.embeddings() : Value{}});
    }
    return program;
  };
  Programs programs;
  if (facts.trains) programs.training = form_for(Goal::loss);
  if (use.infers) programs.exact = form_for(facts.trains ? Goal::scores : Goal::everything);
  return programs;
}

Vertices vertices_of_logits(const std::optional<Program>& program) {
  return program ? (*program)[program->output()].rows.vertices : Vertices{};
}

}  // namespace

PlacedModel::PlacedModel(PlacedGraph& graph, const Architecture& architecture, const ModelUse& use)
    : graph_(graph) {
  Device& device = graph.device();
  Communicator& ranks = graph.ranks();
  DistributedGraph& routes = graph.routes_for(
      architecture, {use.training.has_value(), use.exchange.mode != ExchangeMode::exact,
                     use.training && use.training->hidden_share > 0});
  const Decoder& decoder = architecture.decoder;
  std::map<Goal, PairPlan> pairs = plan_pair_passes(graph, decoder, use);
  Plans plans = plan(architecture, use, routes, pairs);
  const std::map<Value, SumRule> first_sums = first_sums_of(plans.program);
  require_room(architecture, std::max(bytes_.peak() - graph.bytes_of_features(), 0.0));

  ranks.together([&] {
    runner_.emplace(routes, std::move(plans), graph.dataset_rows(),
                    use.training ? use.training->seed : 0);
    if (architecture.reads_labels())
      labels_.emplace(graph, architecture.outputs(), use.target_scaling);
    give_inputs(architecture, first_sums);
    runner_->open_setup();
    device.wait();
  });
  require_room(architecture, 0);
  runner_->run_setup();
  for (const auto& [value, rule] : first_sums) {
    if (graph.use_.more_runs && std::ranges::binary_search(runner_->plans().kept, value))
      graph.first_sums_[rule] = runner_->kept(value);
  }
  ranks.together([&] {
    for (auto& [goal, own] : pairs) {
      const PairUse by_pass{architecture.layers.back().width, decoder.kind == Decoder::Kind::dot,
                            decoder.of_links, goal == Goal::loss};
      runner_->pairs().try_emplace(goal, routes.link(), std::move(own), by_pass, graph.nodes(),
                                   graph.dataset_rows());
    }
    runner_->open(local_parameters(architecture, graph.dataset_rows()));
    const Count rows = decoder.of_links ? 0 : inferred_size_;
    classes_ = device.integers(std::vector<std::int64_t>(rows));
    probabilities_ = device.floats(std::vector<float>(rows));
    largest_logits_ = device.floats(std::vector<float>(rows));
    device.wait();
  });
  require_room(architecture, 0);
}

// Collective. It also plans the routes that the steps take.
Plans PlacedModel::plan(const Architecture& architecture, const ModelUse& use,
                        DistributedGraph& routes, const std::map<Goal, PairPlan>& pairs) {
  PlanFacts facts = facts_for(routes, use, pairs);
  facts.keeps_features = graph_.use_.more_runs;
  Program whole =
      program_of(architecture, facts.trains, use.training ? use.training->input_dropout : 0,
                 facts.hidden_share > 0 || facts.exchange.mode == ExchangeMode::distgnn);
  const bool sparse =
      architecture.learned_rows || (graph_.has_sparse_features() && whole.takes_sparse_features());
  for (Node& each : whole.nodes) {
    if (each.rows.kind == RowSet::Kind::typed_nodes && each.inputs().empty())
      each.sparse = graph_.is_sparse(each.rows.type);
  }
  whole = rewritten(std::move(whole), sparse, facts.trains);
  const Programs programs = programs_for(whole, use, facts, routes, widest_layer(architecture));
  trained_ = vertices_of_logits(programs.training);
  inferred_ = vertices_of_logits(programs.exact);
  if (const auto& exact = programs.exact)
    inferred_size_ = facts.rows((*exact)[exact->output()].rows);
  for (const auto& [value, rule] : first_sums_of(programs.main())) {
    if (graph_.first_sums_.contains(rule)) facts.known.insert(value);
  }
  Plans plans = plans_of(programs, facts);
  require_same_plans(graph_.ranks(), plans);
  for (const Plan* each : {&plans.setup, &plans.training, &plans.exact}) {
    for (const auto& [rule, reach] : each->reaches) routes.plan_reach(rule, reach);
  }
  bytes_ = bytes_of(plans, facts, local_parameters(architecture, graph_.dataset_rows()));
  return plans;
}

void PlacedModel::give_inputs(const Architecture& architecture,
                              const std::map<Value, SumRule>& first_sums) {
  const std::vector<Node>& nodes = runner_->plans().program.nodes;
  const Count rows = graph_.nodes().size();
  // A sparse dropout writes into a copy of the features, which the features themselves outlast.
  for (Value value{std::ssize(nodes) - 1}; value; --value.node) {
    const Node& made = nodes[value.node];
    if (value == Value{0} && architecture.is_typed()) continue;
    if (value == Value{0} && architecture.learned_rows) {
      runner_->keep(value, graph_.identity_matrix(rows));
    } else if (value == Value{0} || (made.sparse && !made.inputs().empty())) {
      runner_->keep(value, graph_.features(made.sparse, value != Value{0}));
    } else if (made.reads(node::Input::Kind::degrees)) {
      runner_->keep(value, graph_.degrees_);
    } else if (made.reads(node::Input::Kind::labels)) {
      runner_->keep(value, labels_->shown());
    } else if (std::holds_alternative<node::Input>(made.operation)) {
      runner_->keep(value, made.rows.kind == RowSet::Kind::edges
                               ? graph_.routes().edge_features()
                               : graph_.features_of_type(made.rows.type));
    }
  }
  for (const auto& [value, rule] : first_sums) {
    if (graph_.first_sums_.contains(rule)) runner_->keep(value, graph_.first_sums_.at(rule));
  }
}

// Collective. There must be room for the buffers so far, which may be untouched, and `bytes` more.
void PlacedModel::require_room(const Architecture& architecture, double bytes) const {
  constexpr const char* remedy = "lower --hidden or --layers, or use more machines";
  const Device& device = graph_.device();
  const std::string what = fmt::format("{} layers of width {} on {} nodes", architecture.depth(),
                                       widest_layer(architecture), graph_.nodes().size());
  require_host_memory(graph_.ranks(), device.is_host() ? bytes : 0, what, remedy);
  graph_.ranks().together([&] {
    if (bytes <= device.available_bytes()) return;
    throw InputError("{} need over {}, and {} is available; {}", what, format_bytes(bytes),
                     format_bytes(device.available_bytes()), remedy);
  });
}

const std::vector<LocalId>* PlacedModel::list_of(const Vertices& set) {
  return program().has_decoder() ? &runner_->pairs().at(set.goal).listed()
                                 : graph_.routes().demand().list(set);
}

std::vector<LocalId> PlacedModel::members_of(const Vertices& set) {
  return program().has_decoder() ? *list_of(set) : graph_.routes().demand().members(set);
}

LossRows PlacedModel::trained_rows() {
  return {Split::train, members_of(trained_), program()[program().output()].width,
          program().has_decoder() ? &runner_->pairs().at(Goal::loss) : nullptr,
          &graph_.routes().hidden()};
}

std::vector<LocalId> PlacedModel::inferred_rows() { return members_of(inferred_); }

Outputs PlacedModel::outputs_of(const Inferred& inferred) {
  const Value embeddings = program().embeddings();
  return {program()[program().output()].width,
          inferred.classes,
          inferred.probabilities,
          inferred.logits,
          list_of(inferred_),
          inferred.embeddings,
          embeddings ? program()[embeddings].width : 0};
}

std::optional<Count> Inferred::first_overflow() const {
  const std::vector<float>& all = scores();
  const auto found = std::ranges::find_if(all, [](float value) { return !std::isfinite(value); });
  return found == all.end() ? std::nullopt : std::optional(found - all.begin());
}

Inferred PlacedModel::infer(const InferOptions& options) {
  Device& device = graph_.device();
  const bool of_links = program().scores_links();
  const Count classes = program()[program().output()].width;
  const Count rows = inferred_size_;
  std::vector<float> logits(options.gives_logits || of_links ? rows * classes : 0);
  const auto read = [&](MatrixId slab, const Columns& columns) {
    device.submit(op::Classify{slab, columns.first, classes_, probabilities_, largest_logits_});
    if (options.reader) options.reader(slab, columns);
    if (!options.gives_logits) return;
    if (columns.width == classes) return device.download(slab, logits);
    std::vector<float> part(rows * columns.width);
    device.download(slab, part);
    for (Count row = 0; row < rows; ++row)
      std::copy_n(&part[row * columns.width], columns.width,
                  &logits[row * classes + columns.first]);
  };
  if (labels_) labels_->show_all();
  runner_->run_exact(read, options.fits_statistics);
  Inferred result{.logits = std::move(logits)};
  if (of_links) {
    device.download(FloatRange{runner_->pairs().at(inferred_.goal).scores(), 0, rows},
                    result.logits);
  } else {
    result.classes.resize(rows);
    result.probabilities.resize(rows);
    device.download(classes_, result.classes);
    device.download(FloatRange{probabilities_, 0, rows}, result.probabilities);
  }
  if (options.gives_embeddings) {
    result.embeddings.resize(graph_.nodes().size() * program()[program().embeddings()].width);
    device.download(runner_->embeddings(), result.embeddings);
  }
  return result;
}

}  // namespace halognn
