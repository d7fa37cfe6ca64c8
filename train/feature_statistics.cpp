#include "train/feature_statistics.h"

#include <cmath>

namespace halognn {
namespace {

// The mean of term(value, column) over the graph, for each column.
template <class Term>
std::vector<double> column_means(Communicator& ranks, const Features& features, Count nodes,
                                 Term term) {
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
    const std::vector<float>& values = std::get<DenseMatrix>(features).values;
    for (Count first = 0; first < std::ssize(values); first += columns) {
      for (Count column = 0; column < columns; ++column)
        sums[column] += term(values[first + column], column);
    }
  }
  // The root adds them up, so that every rank has the same bits.
  std::vector<double> means(columns);
  for (const std::vector<double>& share : ranks.gather(std::move(sums))) {
    for (Count column = 0; column < columns; ++column) means[column] += share[column];
  }
  for (double& mean : means) mean /= static_cast<double>(nodes);
  return ranks.broadcast(std::move(means));
}

// Of the known values. Only tables have unknown ones, now or in the data to come.
std::vector<float> fit_fills(Communicator& ranks, const Features& features, Count rows) {
  const std::vector<double> sums =
      column_means(ranks, features, rows,
                   [](double value, Count /*column*/) { return std::isnan(value) ? 0 : value; });
  const std::vector<double> known =
      column_means(ranks, features, rows,
                   [](double value, Count /*column*/) { return std::isnan(value) ? 0 : 1; });
  std::vector<float> fills(sums.size());
  for (std::size_t at = 0; at < fills.size(); ++at)
    fills[at] = known[at] > 0 ? static_cast<float>(sums[at] / known[at]) : 0;
  return fills;
}

Normalisation fit_normalisation(Communicator& ranks, Normalise kind, const Features& features,
                                Count nodes) {
  Normalisation fitted{kind};
  if (kind != Normalise::standard) return fitted;
  // As a float32, the mean of a constant column is that constant.
  for (const double mean :
       column_means(ranks, features, nodes, [](double value, Count /*column*/) { return value; }))
    fitted.means.push_back(static_cast<float>(mean));
  const auto squared_distance = [&](double value, Count column) {
    return (value - fitted.means[column]) * (value - fitted.means[column]);
  };
  for (const double variance : column_means(ranks, features, nodes, squared_distance)) {
    const auto deviation = static_cast<float>(std::sqrt(variance));
    fitted.deviations.push_back(deviation > 0 ? deviation : 1);
  }
  return fitted;
}

}  // namespace

void fit_inputs(Communicator& ranks, Normalise kind, Shard& shard, Model& model) {
  const DatasetSummary& dataset = shard.header.dataset;
  Features& features = shard.nodes.features;
  if (!model.feature_names.empty()) {
    model.fills = fit_fills(ranks, features, dataset.nodes);
    fill_unknown(features, model.fills);
  }
  model.normalisation = fit_normalisation(ranks, kind, features, dataset.nodes);
  ranks.together([&] { normalise(features, model.normalisation); });
  if (model.edge_feature_names.empty()) return;
  DenseMatrix& own = shard.topology.edge_data.features;
  Features edge_features = DenseMatrix{dataset.edge_features, std::move(own.values)};
  model.edge_fills = fit_fills(ranks, edge_features, dataset.edges);
  fill_unknown(edge_features, model.edge_fills);
  own = std::get<DenseMatrix>(std::move(edge_features));
}

}  // namespace halognn
