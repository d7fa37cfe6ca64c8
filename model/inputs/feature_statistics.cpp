#include "model/inputs/feature_statistics.h"

#include <cmath>
#include <numeric>

#include "base/shared_tasks.h"
#include "model/inputs/edge_use.h"
#include "model/layer.h"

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

// One rank's rows of a matrix that has `rows` in all.
struct SpreadColumns {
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

// A few columns are a table's, each in its own unit. Many are an embedding or counts of words,
// whose proportions carry meaning, so only those that stand out are scaled. Flags are left alone.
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
                      static_cast<double>(shard.header.dataset.edges);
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

// Only tables, whose columns have names, have unknown values, now or in the data to come.
void fit_columns(Communicator& ranks, Features& features, Count rows, bool named,
                 std::vector<float>& fills, FeatureScaling& scaling) {
  const SpreadColumns all{ranks, features, rows};
  if (named) {
    fills = means_of_known(all);
    fill_unknown(features, fills);
  }
  fit_scaling(all, scaling);
  ranks.together([&] { normalise(features, scaling); });
}

}  // namespace

void fit_inputs(Communicator& ranks, Shard& shard, Model& model) {
  const DatasetSummary& dataset = shard.header.dataset;
  if (!model.architecture.learned_rows) {
    fit_columns(ranks, shard.nodes.features, dataset.nodes, !model.feature_names.empty(),
                model.fills, model.scaling);
  }
  if (dataset.weighted && has_plain_weighted_sum(model.architecture)) {
    model.weight_unit = unit_of_weights(ranks, shard);
    divide_weights(shard.topology, model.weight_unit);
  }
  if (!reads_edge_features(model.architecture)) return;
  DenseMatrix& own = shard.topology.edge_data.features;
  Features features = DenseMatrix{dataset.edge_features, std::move(own.values)};
  fit_columns(ranks, features, dataset.edges, !model.edge_feature_names.empty(), model.edge_fills,
              model.edge_scaling);
  own = std::get<DenseMatrix>(std::move(features));
  if (model.architecture.decoder.features == 0) return;
  fill_unknown(shard.pairs.data.features, model.edge_fills);
  normalise(shard.pairs.data.features, model.edge_scaling);
}

}  // namespace halognn
