#include "train/placed_model.h"

#include "base/byte_size.h"
#include "base/error.h"
#include "comm/mpi/host_share.h"
#include "model/local_weights.h"
#include "program/rewrites.h"

namespace halognn {
namespace {

SparseMatrix identity_matrix(Count rows, Count columns) {
  SparseMatrix identity{columns, std::vector<Count>(rows + 1), std::vector<std::int32_t>(rows),
                        std::vector<float>(rows, 1)};
  std::iota(identity.offsets.begin(), identity.offsets.end(), 0);
  std::iota(identity.indices.begin(), identity.indices.end(), 0);
  return identity;
}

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

}  // namespace

PlacedModel::PlacedModel(PlacedGraph& graph, const Architecture& architecture,
                         const std::optional<Regularisation>& training,
                         const ExchangeOptions& exchange)
    : graph_(graph) {
  Device& device = graph.device();
  Communicator& ranks = graph.ranks();
  const Count nodes = graph.nodes().size();
  const Regularisation regularisation = training.value_or(Regularisation{});
  DistributedGraph& routes =
      graph.routes_for(architecture, {training.has_value(), exchange.mode != ExchangeMode::exact});
  // With no edge cut, every mode is exact, and this one is the cheapest.
  PlanFacts facts{training.has_value(), exchange, [&](const RowSet& rows) {
                    return rows.kind == RowSet::Kind::nodes   ? nodes
                           : rows.kind == RowSet::Kind::edges ? routes.edges(rows.rule.loops).size()
                                                              : routes.rows_of(rows.rule).size;
                  }};
  if (routes.cut_share() == 0) facts.exchange.mode = ExchangeMode::exact;

  Program program = program_of(architecture, facts.trains, regularisation.input_dropout);
  const bool sparse =
      architecture.learned_rows || (graph.has_sparse_features() && program.takes_sparse_features());
  program = rewritten(std::move(program), sparse, facts.trains);
  const std::map<Value, SumRule> first_sums = first_sums_of(program);
  for (const auto& [value, rule] : first_sums) {
    if (graph.first_sums_.contains(rule)) facts.known.insert(value);
  }
  Plans plans = plans_of(std::move(program), facts);
  require_same_plans(ranks, plans);
  const std::vector<Parameter> parameters = local_parameters(architecture, nodes);
  bytes_ = bytes_of(plans, facts, parameters, device.precision());
  require_room(architecture, std::max(bytes_.peak() - graph.bytes_of_features(), 0.0));

  ranks.together([&] {
    runner_.emplace(routes, std::move(plans), graph.dataset_rows(), regularisation.seed,
                    facts.exchange);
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
    runner_->open(parameters);
    classes_ = device.integers(std::vector<std::int64_t>(nodes));
    probabilities_ = device.floats(std::vector<float>(nodes));
    device.wait();
  });
  require_room(architecture, 0);
}

void PlacedModel::give_inputs(const Architecture& architecture,
                              const std::map<Value, SumRule>& first_sums) {
  const std::vector<Node>& nodes = runner_->plans().program.nodes;
  const Count rows = graph_.nodes().size();
  // A sparse dropout writes into a copy of the features, which the features themselves outlast.
  for (Value value{std::ssize(nodes) - 1}; value; --value.node) {
    const Node& made = nodes[value.node];
    if (value == Value{0} && architecture.learned_rows) {
      runner_->keep(value, graph_.device().sparse_matrix(
                               identity_matrix(rows, local_features(architecture, rows))));
    } else if (value == Value{0} || (made.sparse && !made.inputs().empty())) {
      runner_->keep(value, graph_.features(made.sparse, value != Value{0}));
    } else if (std::holds_alternative<node::Input>(made.operation)) {
      runner_->keep(value, graph_.routes().edge_features());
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
  const std::string what = fmt::format(
      "{} layers of width {} on {} nodes", architecture.depth(),
      std::ranges::max(architecture.layers, {}, &LayerSpec::width).width, graph_.nodes().size());
  require_host_memory(graph_.ranks(), device.is_host() ? bytes : 0, what, remedy);
  graph_.ranks().together([&] {
    if (bytes <= device.available_bytes()) return;
    throw InputError("{} need over {}, and {} is available; {}", what, format_bytes(bytes),
                     format_bytes(device.available_bytes()), remedy);
  });
}

std::vector<float> PlacedModel::download(MatrixId matrix, Count columns) const {
  std::vector<float> values(graph_.nodes().size() * columns);
  graph_.device().download(matrix, values);
  return values;
}

Classification PlacedModel::classify(bool fits_statistics) {
  Device& device = graph_.device();
  const Count nodes = graph_.nodes().size();
  runner_->run_exact(fits_statistics);
  device.submit(op::Classify{runner_->logits(), classes_, probabilities_});
  Classification result{std::vector<std::int64_t>(nodes), std::vector<float>(nodes)};
  device.download(classes_, result.classes);
  device.download(FloatRange{probabilities_, 0, nodes}, result.probabilities);
  return result;
}

}  // namespace halognn
