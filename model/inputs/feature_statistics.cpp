#include "model/inputs/feature_statistics.h"

#include <cmath>
#include <numeric>

#include "base/fingerprint.h"
#include "base/shared_tasks.h"
#include "comm/halo/peer_values.h"
#include "model/inputs/edge_use.h"
#include "model/inputs/feature_match.h"
#include "model/inputs/quantiles.h"

namespace halognn {
namespace {

// The parts depend on the shape alone, so the sums have the same bits for any number of threads.
template <class Term>
void add_dense_terms(const DenseMatrix& matrix, Term term, std::vector<double>& sums) {
  constexpr Count most_parts = 256;
  const Count columns = matrix.columns;
  const Count rows = columns == 0 ? 0 : std::ssize(matrix.values) / columns;
  const Count parts = std::min(divide_up(rows, 1024), most_parts);
  std::vector<double> shares(parts * columns);
  for_each_task(parts, [&](Count part) {
    std::vector<double> own(columns);
    for (Count row = rows * part / parts; row < rows * (part + 1) / parts; ++row) {
      for (Count column = 0; column < columns; ++column)
        own[column] += term(matrix.values[row * columns + column], column);
    }
    std::ranges::copy(own, shares.begin() + part * columns);
  });
  for (Count at = 0; at < parts * columns; ++at) sums[at % columns] += shares[at];
}

Count total_of(Communicator& ranks, Count own) {
  ranks.sum({&own, 1});
  return own;
}

// One rank's rows of a matrix that has `rows` in all.
struct SpreadColumns {
  // Collective, as are the rest.
  SpreadColumns(Communicator& peers, const Features& own, Count own_rows)
      : ranks(peers), features(own), rows(std::max<Count>(total_of(peers, own_rows), 1)) {}

  Communicator& ranks;
  const Features& features;
  Count rows;

  // The mean of term(value, column) over all ranks, for each column.
  template <class Term>
  [[nodiscard]] std::vector<double> means_of(Term term) const {
    const Count columns = width_of(features);
    std::vector<double> sums(columns);
    if (const auto* sparse = std::get_if<SparseMatrix>(&features)) {
      std::vector<Count> zeros(columns, sparse->rows());
      for (std::size_t at = 0; at < sparse->values.size(); ++at) {
        sums[sparse->indices[at]] += term(sparse->values[at], sparse->indices[at]);
        --zeros[sparse->indices[at]];
      }
      for (Count column = 0; column < columns; ++column)
        sums[column] += static_cast<double>(zeros[column]) * term(0, column);
    } else {
      add_dense_terms(std::get<DenseMatrix>(features), term, sums);
    }
    std::vector<double> means = ranks.summed(std::move(sums));
    for (double& mean : means) mean /= static_cast<double>(rows);
    return means;
  }

  template <class Term>
  [[nodiscard]] std::vector<double> means_by_value(Term term) const {
    return means_of([&](double value, Count /*column*/) -> double { return term(value); });
  }
};

std::vector<float> means_of_known(const SpreadColumns& all) {
  const auto sums = all.means_by_value([](double value) { return std::isnan(value) ? 0 : value; });
  const auto known = all.means_by_value([](double value) { return std::isnan(value) ? 0 : 1; });
  std::vector<float> fills(sums.size());
  for (std::size_t at = 0; at < fills.size(); ++at)
    fills[at] = known[at] > 0 ? static_cast<float>(sums[at] / known[at]) : 0;
  return fills;
}

// Flags, which have only 0 and 1, are left alone. A few other columns are a table's, each in its
// own unit, where one of years or incomes could drown the rest, so all are scaled. Many are an
// embedding or counts of words, whose proportions carry meaning, so only the large ones are scaled.
// If over a tenth are large, or all are tiny, none stands out, and again all are.
std::vector<bool> columns_to_scale(const SpreadColumns& all) {
  constexpr Count few_columns = 32;
  constexpr double large_square = 10 * 10;
  constexpr double tiny_square = 1e-3 * 1e-3;
  const auto unflagged =
      all.means_by_value([](double value) { return std::abs(value * (value - 1)); });
  std::vector<bool> scaled(unflagged.size());
  std::transform(unflagged.begin(), unflagged.end(), scaled.begin(),
                 [](double mean) { return mean > 0; });
  const Count others = std::count(scaled.begin(), scaled.end(), true);
  if (others <= few_columns) return scaled;

  const auto squares = all.means_by_value([](double value) { return value * value; });
  Count large = 0;
  Count tiny = 0;
  for (std::size_t at = 0; at < scaled.size(); ++at) {
    large += squares[at] > large_square ? 1 : 0;
    tiny += scaled[at] && squares[at] < tiny_square ? 1 : 0;
  }
  if (10 * large > others || tiny == others) return scaled;
  std::transform(squares.begin(), squares.end(), scaled.begin(),
                 [](double square) { return square > large_square; });
  return scaled;
}

void fit_scaling(const SpreadColumns& all, FeatureScaling& fitted) {
  // The model learns nothing from a constant, so another value in later data must count for
  // nothing.
  constexpr float deviation_of_constant = 1e30F;
  if (fitted.kind != Normalise::standard && fitted.kind != Normalise::automatic) return;
  const Count columns = width_of(all.features);
  const bool automatic = fitted.kind == Normalise::automatic;
  const std::vector<bool> scaled = automatic ? columns_to_scale(all) : std::vector(columns, true);
  // Centring would fill a sparse matrix, unless the column is mostly filled as it is.
  const auto shares = automatic && std::holds_alternative<SparseMatrix>(all.features)
                          ? all.means_by_value([](double value) { return value != 0 ? 1 : 0; })
                          : std::vector(columns, 1.0);
  const auto exact_means = all.means_by_value([](double value) { return value; });
  // As a float32, the mean of a constant column is that constant.
  std::vector<float> means(columns);
  for (Count at = 0; at < columns; ++at)
    means[at] = shares[at] > 0.5 ? static_cast<float>(exact_means[at]) : 0;
  const auto variances = all.means_of([&](double value, Count column) {
    return (value - means[column]) * (value - means[column]);
  });
  std::vector<float> deviations(columns, 1);
  bool changes_any = false;
  for (Count at = 0; at < columns; ++at) {
    const auto deviation = static_cast<float>(std::sqrt(variances[at]));
    if (scaled[at] || deviation == 0) {
      deviations[at] = deviation > 0 ? deviation : deviation_of_constant;
      changes_any = true;
    } else {
      means[at] = 0;
    }
  }
  if (!changes_any) return;
  fitted.means = std::move(means);
  fitted.deviations = std::move(deviations);
}

// A mean forgets the weights' unit, but a plain sum would drown a node's own features, or vanish.
float unit_of_weights(Communicator& ranks, const Shard& shard) {
  double own = 0;
  for (const WeightedCsr* block : shard.topology.edges.all())
    own = std::accumulate(block->weights.begin(), block->weights.end(), own);
  const std::vector<double> shares = ranks.all_gather(own);
  const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) /
                      static_cast<double>(total_of(ranks, shard.topology.edges.size()));
  // Weights of an ordinary size stay as they are, and others would swamp or starve a plain sum.
  // A power of two divides exactly, and does not depend on the rounding of the ranks' sums.
  return mean > 10 || (mean > 0 && mean < 0.01)
             ? static_cast<float>(std::exp2(std::round(std::log2(mean))))
             : 1;
}

bool has_plain_weighted_sum(const Architecture& architecture) {
  return std::ranges::any_of(needs_of(architecture).sums, [](const SumRule& sum) {
    return sum.weighted && sum.scaling == SumRule::Scaling::none;
  });
}

// Flags are left alone, unless they never vary. `mapped` counts all of a model's other columns.
void fit_knots(const SpreadColumns& all, const std::vector<std::uint64_t>& keys,
               std::vector<float>& fills, std::vector<Knots>& knots, Count& mapped) {
  const auto zeros = all.means_by_value([](double value) { return value == 0; });
  const auto ones = all.means_by_value([](double value) { return value == 1; });
  const auto others = all.means_by_value(
      [](double value) { return value != 0 && value != 1 && !std::isnan(value); });
  knots.resize(others.size());
  std::vector<Count> columns;
  for (Count at = 0; at < std::ssize(knots); ++at) {
    if (others[at] > 0) {
      columns.push_back(at);
    } else if (zeros[at] == 0 || ones[at] == 0) {
      knots[at] = {{0}, {0}};
    }
  }
  mapped += std::ssize(columns);
  all.ranks.on_root([&] {
    if (mapped <= max_quantile_columns) return;
    throw InputError(
        "--normalize quantile takes up to {} columns that are not flags, and the data has {} or "
        "more; leave it out",
        max_quantile_columns, mapped);
  });
  // In a heavy tail the mean is no typical value, so the median stands in for an unknown one.
  std::vector<float> unused(fills.empty() ? knots.size() : 0);
  fit_quantiles(all.ranks, all.features, keys, columns, knots, fills.empty() ? unused : fills);
}

// This rank's rows of some features.
struct OwnRows {
  Features& features;
  Count size;
  std::function<std::vector<std::uint64_t>()> keys;  // Collective. They do not depend on the ranks.
};

// Only tables, whose columns have names, have unknown values, now or in the data to come.
void fit_columns(Communicator& ranks, const OwnRows& own, bool named, std::vector<float>& fills,
                 FeatureScaling& scaling, Count& mapped) {
  const SpreadColumns all(ranks, own.features, own.size);
  if (named) fills = means_of_known(all);
  if (scaling.kind == Normalise::quantile) fit_knots(all, own.keys(), fills, scaling.knots, mapped);
  if (named) fill_unknown(own.features, fills);
  fit_scaling(all, scaling);
  ranks.together([&] { normalise(own.features, scaling); });
}

OwnRows rows_of_nodes(Features& features, std::vector<GlobalId> dataset_rows) {
  const Count size = std::ssize(dataset_rows);
  return {features, size, [rows = std::move(dataset_rows)] {
            std::vector<std::uint64_t> keys(rows.size());
            std::ranges::transform(rows, keys.begin(),
                                   [](GlobalId row) { return derive_key(0, row); });
            return keys;
          }};
}

// Collective. An edge has no number in the dataset, so its ends and its features stand for it.
std::vector<std::uint64_t> keys_of_edges(Communicator& ranks, const ShardTopology& topology,
                                         const DenseMatrix& features) {
  const std::vector<GlobalId>& owned = topology.dataset_rows;
  const std::vector<GlobalId> copies = from_owners(ranks, topology.copies, owned);
  const std::vector<GlobalId> partials = from_owners(ranks, topology.partials, owned);
  const auto ends = EdgeBlocks::ends(owned, copies, partials);
  std::vector<std::uint64_t> keys;
  for (std::size_t block = 0; block < ends.size(); ++block) {
    topology.edges.all()[block]->for_each([&](Count row, LocalId source) {
      const auto own =
          std::span(features.values).subspan(keys.size() * features.columns, features.columns);
      keys.push_back(derive_key(Fingerprint().add(own).value(), (*ends[block].first)[source],
                                (*ends[block].second)[row]));
    });
  }
  return keys;
}

void fit_nodes(Communicator& ranks, Shard& shard, Model& model, Count& mapped) {
  const std::vector<GlobalId>& rows = shard.topology.dataset_rows;
  const NodeTypes& types = model.architecture.node_types;
  if (types.empty()) {
    return fit_columns(ranks, rows_of_nodes(shard.nodes.features, rows),
                       !model.feature_names.empty(), model.fills, model.scaling, mapped);
  }
  for (std::size_t at = 0; at < types.size(); ++at) {
    if (types[at].features == 0) continue;
    auto& [vertices, features] = shard.by_type[at];
    auto& [fills, scaling] = model.type_inputs[at];
    fit_columns(ranks, rows_of_nodes(features, picked(std::span(rows), vertices)),
                !types[at].feature_names.names.empty(), fills, scaling, mapped);
  }
}

// Collective. Leaves the features and their names without the categories that no row has.
FeatureMatch drop_absent_categories(Communicator& ranks, Features& features, Count rows,
                                    FeatureNames& names) {
  const auto shares =
      SpreadColumns(ranks, features, rows).means_by_value([](double value) { return value != 0; });
  FeatureNames kept;
  FeatureMatch match;
  for (Count at = 0, first = 0; at < std::ssize(names.widths); first += names.widths[at++]) {
    if (names.widths[at] == 1 && shares[first] == 0 && is_category(names.names[at])) continue;
    kept.add(names.names[at], names.widths[at]);
    for (Count column = 0; column < names.widths[at]; ++column)
      match.columns.push_back(first + column);
  }
  if (match.columns.empty() || kept == names) return {};
  rearrange(features, match);
  names = std::move(kept);
  return match;
}

}  // namespace

void forget_absent_categories(Communicator& ranks, Shard& shard, Model& model) {
  const DatasetSummary& dataset = shard.header.dataset;
  Architecture& architecture = model.architecture;
  for (std::size_t at = 0; at < architecture.node_types.size(); ++at) {
    NodeType& type = architecture.node_types[at];
    auto& [vertices, features] = shard.by_type[at];
    drop_absent_categories(ranks, features, std::ssize(vertices), type.feature_names);
    architecture.features -= type.features - width_of(features);
    type.features = width_of(features);
  }
  if (!architecture.is_typed() && !architecture.learned_rows) {
    FeatureNames names = dataset.feature_names;
    drop_absent_categories(ranks, shard.nodes.features, shard.nodes.size(), names);
    model.feature_names = names.names;
    architecture.features = width_of(shard.nodes.features);
  }
  if (!reads_edge_features(architecture)) return;
  Features features = std::move(shard.topology.edge_data.features);
  FeatureNames names = dataset.edge_feature_names;
  const FeatureMatch match =
      drop_absent_categories(ranks, features, shard.topology.edges.size(), names);
  model.edge_feature_names = names.names;
  architecture.edge_features = width_of(features);
  shard.topology.edge_data.features = std::get<DenseMatrix>(std::move(features));
  if (architecture.decoder.features == 0) return;
  architecture.decoder.features = architecture.edge_features;
  rearrange(shard.pairs.data.features, match);
}

void fit_inputs(Communicator& ranks, Shard& shard, Model& model) {
  const DatasetSummary& dataset = shard.header.dataset;
  Count mapped = 0;
  if (!model.architecture.learned_rows) fit_nodes(ranks, shard, model, mapped);
  if (dataset.weighted && has_plain_weighted_sum(model.architecture)) {
    model.weight_unit = unit_of_weights(ranks, shard);
    divide_weights(shard.topology, model.weight_unit);
  }
  if (!reads_edge_features(model.architecture)) return;
  DenseMatrix& own = shard.topology.edge_data.features;
  Features features = DenseMatrix{model.architecture.edge_features, std::move(own.values)};
  const auto keys = [&] {
    return keys_of_edges(ranks, shard.topology, std::get<DenseMatrix>(features));
  };
  fit_columns(ranks, {features, shard.topology.edges.size(), keys},
              !model.edge_feature_names.empty(), model.edge_fills, model.edge_scaling, mapped);
  own = std::get<DenseMatrix>(std::move(features));
  if (model.architecture.decoder.features == 0) return;
  fill_unknown(shard.pairs.data.features, model.edge_fills);
  normalise(shard.pairs.data.features, model.edge_scaling);
}

}  // namespace halognn
