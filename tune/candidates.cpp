#include "tune/candidates.h"

#include <fmt/format.h>

#include "base/numbers.h"
#include "base/text.h"

namespace halognn {
namespace {

// Later words overrule earlier ones. One without a value is a switch.
Choices choices_in(const std::string& words) {
  Choices choices;
  for (const std::string_view word : pieces_of(words, ' ')) {
    const std::vector<std::string_view> parts = pieces_of(word, '=');
    if (!word.empty()) choices[std::string(parts[0])] = parts.size() > 1 ? parts[1] : "true";
  }
  return choices;
}

bool has_features(const DatasetSummary& dataset) {
  return dataset.features > 0 && !dataset.constant_features;
}

// Such as the columns of a table. They say little by themselves, so depth and labels count for
// more.
bool has_few_features(const DatasetSummary& dataset) {
  return has_features(dataset) && dataset.features < 100;
}

// Most nodes then have no labelled neighbour, and a large model would learn the labels by heart.
bool has_few_labels(const DatasetSummary& dataset) { return 10 * dataset.train < dataset.nodes; }

// A wide model costs little on a small graph.
std::string wide(const DatasetSummary& dataset) {
  return dataset.nodes <= 10'000 ? " hidden=256" : " hidden=128";
}

std::vector<std::string> for_pairs(const GraphTraits& traits) {
  const DatasetSummary& dataset = traits.dataset;
  if (dataset.task.edge_labels) {
    return {"weight-decay=0.0005 degree-input", "head norm=layer dropout=0.2 degree-input lr=0.003",
            "model=linear weight-decay=0.0005 degree-input",
            "model=gcn skip=linear weight-decay=0.0001",
            "model=gat heads=4 skip=linear head norm=layer dropout=0.2 lr=0.003"};
  }
  const std::string hidden =
      has_features(dataset) ? " hide-links=0.3 input-dropout=0.5" : " hide-links=0.3";
  return {
      "model=lightgcn loss=bpr lr=0.02 weight-decay=3e-7",
      "model=lightgcn head norm=layer activation=none loss=bpr lr=0.002" + wide(dataset) + hidden,
      "model=appnp layers=1 hops=3 alpha=0.2 loss=bpr lr=0.005" + wide(dataset) + hidden,
      "model=gcn skip=linear loss=bpr dropout=0.2 lr=0.005" + hidden,
      "model=gcn skip=linear norm=layer decoder=mlp degree-input dropout=0.2 lr=0.005" + hidden};
}

std::vector<std::string> for_nodes(const GraphTraits& traits) {
  const DatasetSummary& dataset = traits.dataset;
  const std::string labels = has_few_labels(dataset) ? "" : " label-input=0.7";
  const std::string words = traits.has_words ? " normalize=row" : "";
  const std::string dropped =
      has_features(dataset) && !has_few_features(dataset) ? " input-dropout=0.5" : "";
  const std::string table = has_few_features(dataset) ? " normalize=quantile" : "";
  // Row scaling leaves entries so small that weight decay means much more.
  const std::string decay = " weight-decay=0.0005" + words + dropped;

  const std::string normed = "head norm=layer lr=0.005 weight-decay=0.0005" + words;
  const std::string batched = "head norm=batch dropout=0.2 degree-input";
  const std::string smooth = "model=appnp" + decay;
  const std::string plain = "model=gcn" + decay;
  const std::string alone = "model=linear" + wide(dataset) + decay;
  const std::string attentive = "model=gat heads=4 attention-dropout=0 skip=linear " + normed;
  const std::string deep = "model=gcn skip=linear layers=12 head norm=batch dropout=0.2";

  if (!has_features(dataset)) {
    const std::string rows = " head norm=batch hidden=128";
    return {"model=gcn layers=1 dropout=0.2" + rows, "model=gcn degree-input" + rows + labels,
            plain, "model=lightgcn hops=2" + rows,
            "stem degree-input weight-decay=0.0001" + rows + labels};
  }
  if (has_few_features(dataset) && !has_few_labels(dataset)) {
    return {"layers=4 " + batched + table + labels,
            "layers=3 head norm=layer dropout=0.2" + labels,
            "model=gcn skip=linear layers=3 stem " + batched + table,
            deep + labels,
            attentive + " layers=3 stem dropout=0.2 weight-decay=0 degree-input" + table + labels,
            "aggregator=max layers=3 " + batched + table,
            "model=linear layers=3 norm=batch dropout=0.2 degree-input" + table};
  }
  if (traits.homophily < 0.2) {
    return {normed,
            alone,
            "layers=4 " + batched + labels,
            "model=gcn skip=linear " + normed + wide(dataset) + dropped,
            attentive,
            deep + " layers=8 stem dropout=0.5"};
  }
  if (has_few_labels(dataset)) {
    return {smooth,
            plain,
            "model=gat heads=8 activation=elu dropout=0.6 lr=0.005" + decay,
            "model=appnp weight-decay=0.005" + dropped,
            "model=gcn layers=3 dropout=0.7 lr=0.002 weight-decay=0.0005" + wide(dataset),
            normed};
  }
  return {normed + " layers=3",
          "model=gcn skip=linear " + normed + " lr=0.003 hidden=128" + dropped,
          attentive,
          normed + " layers=3" + labels,
          "model=linear layers=3 norm=layer dropout=0.2 lr=0.005 weight-decay=0.0005" + words,
          smooth + " weight-decay=0.00005",
          "layers=4 " + batched};
}

}  // namespace

std::vector<Choices> first_candidates(const GraphTraits& traits) {
  const DatasetSummary& dataset = traits.dataset;
  std::vector<std::string> all = dataset.task.has_pairs() ? for_pairs(traits) : for_nodes(traits);
  // Only these two models use what else the edges say.
  if (dataset.edge_features > 0)
    all.insert(all.begin() + 1, "model=edge layers=3 head norm=layer dropout=0.2 lr=0.005");
  if (dataset.edge_type_names.size() > 1) {
    all.insert(all.begin(), "model=rgcn hidden=16 dropout=0");
    all.insert(all.begin() + 2,
               "model=rgcn hidden=32 bases=8 head norm=layer dropout=0.2 weight-decay=0.0005");
  }
  std::vector<Choices> candidates(all.size());
  std::ranges::transform(all, candidates.begin(), choices_in);
  return candidates;
}

std::vector<Move> moves_from(const Choices& settings, const GraphTraits& traits) {
  std::vector<Move> moves;
  const auto set = [&](const std::string& name, const std::string& words) {
    moves.push_back({name, choices_in(words)});
  };
  // Layers that differ have no one value.
  const auto value_of = [&](const std::string& key) {
    return parse_number(settings.at(key)).value_or(0);
  };
  // Goes to the next of the steps above the value, and to the next below it.
  const auto step = [&](const std::string& key, const std::vector<double>& steps) {
    if (const auto above = std::ranges::upper_bound(steps, value_of(key)); above != steps.end())
      set("more " + key, fmt::format("{}={}", key, *above));
    if (const auto below = std::ranges::lower_bound(steps, value_of(key)); below != steps.begin())
      set("less " + key, fmt::format("{}={}", key, below[-1]));
  };
  const auto flip = [&](const std::string& key, const std::string& one, const std::string& other) {
    set(key + '=' + one, key + '=' + (settings.at(key) == one ? other : one));
  };
  const DatasetSummary& dataset = traits.dataset;
  step("hidden", {16, 32, 64, 128, 256, 512});
  // A learned row has few examples to outweigh its decay.
  step("weight-decay", has_features(dataset) ? std::vector{0.0, 5e-5, 5e-4, 2e-3, 1e-2}
                                             : std::vector{0.0, 3e-7, 1e-5, 1e-4, 5e-4, 2e-3});
  step("layers", {1, 2, 3, 4, 6, 8, 12, 16});
  step("label-input", {0, 0.5, 0.7, 0.85});
  step("dropout", {0, 0.1, 0.2, 0.35, 0.5, 0.7});
  step("input-dropout", {0, 0.2, 0.5, 0.7});
  step("lr", {0.001, 0.002, 0.005, 0.01, 0.02, 0.05});
  step("hide-links", {0, 0.1, 0.3, 0.5});
  if (value_of("hops") > 0) step("hops", {1, 2, 3, 5, 10, 20});
  if (settings.at("model") == "appnp") step("alpha", {0.05, 0.1, 0.2, 0.4});
  if (settings.at("model") == "rgcn") step("bases", {0, 4, 8, 16, 32});
  flip("degree-input", "true", "false");
  if (has_features(dataset)) flip("normalize", traits.has_words ? "row" : "quantile", "auto");
  flip("norm", "layer", "batch");
  if (settings.at("model") != "rgcn") {
    flip("model", "gcn", "sage");
    set("attention",
        settings.at("model") == "gat" ? "model=gatv2" : "model=gat heads=4 skip=linear");
  }
  flip("skip", "linear", "none");
  flip("stem", "true", "false");
  flip("head", "true", "false");
  if (dataset.task.kind == TaskKind::links) {
    flip("loss", "bpr", "bce");
    step("negatives", {4, 16});
  }
  if (dataset.task.kind == TaskKind::regression) flip("loss", "mae", "mse");
  if (dataset.task.kind == TaskKind::classes) flip("class-weights", "balanced", "none");
  return moves;
}

}  // namespace halognn
