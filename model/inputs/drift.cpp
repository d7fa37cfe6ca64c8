#include "model/inputs/drift.h"

#include <cmath>

#include "base/error.h"

namespace halognn {
namespace {

// At most a quarter of any column lies this many deviations from its own mean.
constexpr float far_deviations = 2;
constexpr Count most_watched_rows = 4096;

// Each column's far values among some of the rows, and then the number of those rows.
std::vector<Count> far_values(const Features& features, Count columns) {
  std::vector<Count> counts(columns + 1);
  const auto* sparse = std::get_if<SparseMatrix>(&features);
  const std::vector<float>& values =
      sparse != nullptr ? sparse->values : std::get<DenseMatrix>(features).values;
  const Count rows = sparse != nullptr ? sparse->rows() : std::ssize(values) / columns;
  for (Count row = 0; row < rows; row += divide_up(rows, most_watched_rows), ++counts[columns]) {
    const Count first = sparse != nullptr ? sparse->offsets[row] : row * columns;
    const Count end = sparse != nullptr ? sparse->offsets[row + 1] : first + columns;
    for (Count at = first; at < end; ++at) {
      if (std::abs(values[at]) > far_deviations)
        ++counts[sparse != nullptr ? sparse->indices[at] : at - first];
    }
  }
  return counts;
}

void warn_of_far_columns(Communicator& ranks, const Features& features,
                         const FeatureScaling& scaling, const std::vector<std::string>& names,
                         const std::string& nodes, const Notify& notify) {
  const Count columns = std::max(std::ssize(scaling.means), std::ssize(scaling.knots));
  if (columns == 0) return;
  std::vector<Count> counts = far_values(features, columns);
  ranks.sum(counts);
  std::vector<Count> far;
  for (Count at = 0; at < columns; ++at) {
    const bool is_scaled = scaling.knots.empty()
                               ? scaling.means[at] != 0 || scaling.deviations[at] != 1
                               : !scaling.knots[at].values.empty();
    if (is_scaled && 2 * counts[at] > counts[columns]) far.push_back(at);
  }
  if (far.empty()) return;
  notify(fmt::format(
      "warning: in most {}, the feature {}{} lies far from the values that the model learnt from, "
      "so its predictions may be off; check its unit, or train without it",
      nodes, std::ssize(names) == columns ? quote(names[far[0]]) : std::to_string(far[0] + 1),
      far.size() > 1 ? fmt::format(", like {} more,", far.size() - 1) : ""));
}

}  // namespace

void warn_of_drift(Communicator& ranks, const Model& model, const Shard& shard,
                   const Notify& notify) {
  const NodeTypes& types = model.architecture.node_types;
  if (types.empty())
    warn_of_far_columns(ranks, shard.nodes.features, model.scaling, model.feature_names, "nodes",
                        notify);
  for (std::size_t at = 0; at < types.size(); ++at) {
    warn_of_far_columns(ranks, shard.by_type[at].features, model.type_inputs[at].scaling,
                        types[at].feature_names.names, "nodes of type " + quote(types[at].name),
                        notify);
  }
}

}  // namespace halognn
