// Models of pairs across ranks, against a serial model in double precision.
#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"
#include "tests/support/serial_check.h"

namespace halognn {
namespace {

constexpr Count pair_inputs = 3;
constexpr Count second_epoch = 2;

Architecture pair_architecture(const Decoder& decoder, Count width) {
  LayerSpec layer{
      .type = "formula", .width = width, .dropout = 0, .activation = Nonlinearity::none};
  Architecture architecture{.layers = {layer, layer}, .features = pair_inputs, .decoder = decoder};
  architecture.layers[0].formula = "tanh(linear(x + mean(x), 'first'))";
  architecture.layers[1].formula = "x + 0.5 * mean(x)";
  return architecture;
}

// The same model, one pair at a time.
class SerialPairs {
 public:
  using Row = std::vector<double>;

  SerialPairs(const WholeDataset& dataset, const Architecture& architecture, const Row& weights,
              const HiddenLinks& hidden)
      : dataset_(dataset), decoder_(architecture.decoder), hidden_(hidden) {
    for (const Parameter& parameter : parameters_of(architecture)) {
      const auto first = weights.begin() + parameter.offset;
      const std::string& name = parameter.name;
      tensors_[name.substr(name.rfind('.', name.rfind('.') - 1) + 1)] = {first,
                                                                         first + parameter.size()};
    }
    for (Count node = 0; node < dataset.nodes.size(); ++node)
      rows_.push_back(features_of(dataset.nodes, node));
    add_mean(1);
    for (Row& row : rows_) {
      row = linear("first", row);
      for (double& entry : row) entry = std::tanh(entry);
    }
    add_mean(0.5);
  }

  [[nodiscard]] Row outputs(Count pair, GlobalId target_row) const {
    const Row& source = rows_[dataset_.pairs.ends[2 * pair]];
    const Row& target = rows_[target_row];
    Row product(source.size());
    std::ranges::transform(source, target, product.begin(), std::multiplies());
    if (decoder_.kind == Decoder::Kind::dot) return {std::reduce(product.begin(), product.end())};
    Row inner = linear("product", product);
    const auto add = [&](const Row& term) {
      std::ranges::transform(inner, term, inner.begin(), std::plus());
    };
    if (decoder_.ordered) add(linear("source", source));
    if (decoder_.ordered) add(linear("target", target));
    if (decoder_.features > 0) add(linear("edge", features_of(dataset_.pairs.data, pair)));
    for (double& entry : inner) entry = std::max(entry, 0.0);
    return linear("out", inner);
  }

 private:
  static Row features_of(const NodeData& data, Count row) {
    const auto& [columns, values] = std::get<DenseMatrix>(data.features);
    return {values.begin() + row * columns, values.begin() + (row + 1) * columns};
  }

  [[nodiscard]] Row linear(const std::string& name, const Row& input) const {
    const Row& matrix = tensors_.at(name + ".weight");
    Row output(matrix.size() / input.size());
    if (tensors_.contains(name + ".bias")) output = tensors_.at(name + ".bias");
    for (std::size_t at = 0; at < matrix.size(); ++at)
      output[at / input.size()] += matrix[at] * input[at % input.size()];
    return output;
  }

  void add_mean(double factor) {
    const std::vector<Row> before = rows_;
    dataset_.graph.for_each([&](GlobalId target, GlobalId source) {
      if (hidden_.hides(source, target)) return;
      const double share =
          ratio(1, dataset_.graph.degree(target)) / (source == target ? 1 : 1 - hidden_.share);
      for (std::size_t at = 0; at < before[source].size(); ++at)
        rows_[target][at] += factor * share * before[source][at];
    });
  }

  const WholeDataset& dataset_;
  Decoder decoder_;
  HiddenLinks hidden_;
  std::map<std::string, Row> tensors_;
  std::vector<Row> rows_;
};

// Each edge is a pair, and two in three of them are for training.
WholeDataset with_pairs(const Graph& graph, const TaskFacts& task) {
  WholeDataset dataset = dataset_on(graph, pair_inputs, 3, false, 1);
  dataset.task = task;
  std::ranges::fill(dataset.nodes.labels, unlabelled);
  std::ranges::fill(dataset.nodes.splits, 0);
  if (task.kind == TaskKind::links) dataset.class_names.clear();
  auto& [ends, data] = dataset.pairs = {.data = NodeData::blank(graph.size())};
  graph.for_each([&](GlobalId target, PackedId source) {
    dataset.pairs.ends.insert(dataset.pairs.ends.end(), {source, narrow<PackedId>(target)});
  });
  Random random(2);
  for (Count pair = 0; pair < data.size(); ++pair) {
    data.add_to(pair % 3 == 2 ? Split::valid : Split::train, pair);
    data.labels[pair] = task.edge_labels ? narrow<std::int32_t>(random.below(3)) : is_link;
  }
  return dataset;
}

std::vector<Graph> graphs_of_pairs() {
  return {graph_of(3, {{0, 1}, {1, 2}}), star_graph(12), tangled_graph(30, 70, 1)};
}

double softplus(double value) { return std::log1p(std::exp(value)); }

// With few nodes, an epoch's pool is all of them, shuffled.
std::vector<GlobalId> shuffled_pool(Count nodes, std::uint64_t key) {
  std::vector<GlobalId> pool(nodes);
  std::iota(pool.begin(), pool.end(), 0);
  Random random(derive_key(key, second_epoch));
  for (Count at = 0; at < nodes; ++at) std::swap(pool[at], pool[at + random.below(nodes - at)]);
  return pool;
}

double serial_link_loss(const WholeDataset& dataset, const Architecture& architecture,
                        const RunSettings& settings, const std::vector<double>& weights) {
  const Regularisation& given = settings.regularisation;
  const HiddenLinks hidden{given.hidden_share,
                           derive_key(given.seed, SeedUse::hidden_links, second_epoch)};
  const SerialPairs model(dataset, architecture, weights, hidden);
  const std::uint64_t key = derive_key(given.seed, SeedUse::negatives);
  const std::vector<GlobalId> pool = shuffled_pool(dataset.nodes.size(), key);
  const Count negatives = given.negatives.value_or(1);
  double sum = 0;
  Count links = 0;
  for (Count pair = 0; pair < dataset.pairs.data.size(); ++pair) {
    const GlobalId source = dataset.pairs.ends[2 * pair];
    const GlobalId target = dataset.pairs.ends[2 * pair + 1];
    if (!dataset.pairs.data.is_in(Split::train, pair) ||
        (hidden.share > 0 && !hidden.hides(source, target)))
      continue;
    ++links;
    const double score = model.outputs(pair, target)[0];
    for (Count at = 0; at < negatives; ++at) {
      const Count place = Random(derive_key(key, source, target, at)).below(std::ssize(pool));
      const double other = model.outputs(pair, pool[place])[0];
      sum += settings.loss.name == "bpr" ? softplus(other - score)
                                         : softplus(-score) + softplus(other);
    }
  }
  return sum * ratio(1, links * negatives);
}

TEST(PairModels, FollowTheSerialLossOfLinks) {
  const std::vector<RunSettings> objectives{
      {.regularisation = {.seed = 4}},
      {.regularisation = {.seed = 5, .hidden_share = 0.5F, .negatives = 3}},
      {.regularisation = {.seed = 6, .negatives = 2}, .loss = {"bpr"}}};
  const std::vector<Architecture> architectures{
      pair_architecture({Decoder::Kind::dot, true, false, 1}, 67),
      pair_architecture({Decoder::Kind::mlp, true, false, 1}, 5),
      pair_architecture({Decoder::Kind::mlp, true, true, 1}, 4)};
  for (const Graph& graph : graphs_of_pairs()) {
    const WholeDataset dataset = with_pairs(graph, {TaskKind::links});
    for (const Architecture& architecture : architectures) {
      for (const RunSettings& settings : objectives) {
        SCOPED_TRACE(fmt::format("{} nodes, width {}, seed {}", graph.rows(),
                                 architecture.outputs_of(0), settings.regularisation.seed));
        expect_second_epoch(dataset, architecture, settings, "random", [&](const auto& weights) {
          return serial_link_loss(dataset, architecture, settings, weights);
        });
      }
    }
  }
}

// `loss_of` gives the sum of a training pair's losses, and their number.
template <class LossOf>
void expect_serial_edge_loss(WholeDataset dataset, const RunSettings& settings, LossOf loss_of) {
  Random random(3);
  NodeData& data = dataset.pairs.data;
  data.features = DenseMatrix{2, random_floats(2 * data.size(), random)};
  const Architecture architecture = pair_architecture({Decoder::Kind::mlp, false, true, 3, 2}, 5);
  expect_second_epoch(dataset, architecture, settings, "random", [&](const auto& weights) {
    const SerialPairs model(dataset, architecture, weights, {});
    double sum = 0;
    Count terms = 0;
    for (Count pair = 0; pair < data.size(); ++pair) {
      if (!data.is_in(Split::train, pair)) continue;
      const auto [loss, count] =
          loss_of(pair, model.outputs(pair, dataset.pairs.ends[2 * pair + 1]));
      sum += loss;
      terms += count;
    }
    return sum * ratio(1, terms);
  });
}

TEST(PairModels, FollowTheSerialLossOfEdgeClasses) {
  for (const Graph& graph : graphs_of_pairs()) {
    const WholeDataset dataset = with_pairs(graph, {TaskKind::classes, true});
    expect_serial_edge_loss(dataset, {}, [&](Count pair, const std::vector<double>& logits) {
      double total = 0;
      for (const double logit : logits) total += std::exp(logit);
      return std::pair(std::log(total) - logits[dataset.pairs.data.labels[pair]], 1);
    });
  }
}

TEST(PairModels, FollowTheSerialLossOfEdgeValues) {
  for (const Graph& graph : graphs_of_pairs()) {
    WholeDataset dataset = with_pairs(graph, {TaskKind::regression, true});
    NodeData& data = dataset.pairs.data;
    data.value_columns = 3;
    for (Count at = 0; at < 3 * data.size(); ++at)
      data.values.push_back(at % 5 == 1 ? NAN : 100 + 7 * std::sin(at));
    for (const std::string name : {"mse", "mae"}) {
      const RunSettings settings{.loss = {name}, .target_scaling = {{100, 100, 100}, {5, 5, 5}}};
      expect_serial_edge_loss(dataset, settings, [&](Count pair, const std::vector<double>& found) {
        std::pair<double, Count> total;
        for (Count at = 0; at < 3; ++at) {
          const double error = found[at] - (data.value(pair, at) - 100) / 5;
          if (std::isnan(error)) continue;
          total = {total.first + (name == "mae" ? std::abs(error) : error * error),
                   total.second + 1};
        }
        return total;
      });
    }
  }
}

}  // namespace
}  // namespace halognn
