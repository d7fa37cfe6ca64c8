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

}  // namespace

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

}  // namespace halognn
