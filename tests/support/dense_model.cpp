#include "tests/support/dense_model.h"

#include <cmath>

namespace halognn {
namespace {

DenseTable times_each(DenseTable left, const DenseTable& right) {
  for (std::size_t at = 0; at < left.cells.size(); ++at) left.cells[at] *= right.cells[at];
  return left;
}

DenseTable normalised_adjacency(const WholeDataset& dataset, const std::string& model) {
  const Graph& graph = dataset.graph;
  const Count nodes = graph.rows();
  DenseTable matrix{nodes, nodes};
  const bool weighted = model == "gcn" && !dataset.edges.weights.empty();
  std::vector<double> last_loops(nodes, 1);
  Count edge = 0;
  graph.for_each([&](GlobalId destination, GlobalId source) {
    const double weight = weighted ? dataset.edges.weights[edge++] : 1;
    matrix(destination, source) += weight;
    if (source == destination) last_loops[source] = weight;
  });
  std::vector<double> degrees(nodes);
  for (Count row = 0; row < nodes; ++row) {
    if (model == "gcn") matrix(row, row) = last_loops[row];
    if (model == "sage-gcn") matrix(row, row) += 1;
    for (Count column = 0; column < nodes; ++column) degrees[row] += matrix(row, column);
  }
  for (Count row = 0; row < nodes; ++row) {
    for (Count column = 0; column < nodes; ++column) {
      if (model == "gcn" && degrees[column] == 0) matrix(row, column) = 0;
      if (matrix(row, column) == 0) continue;
      matrix(row, column) /=
          model == "gcn" ? std::sqrt(degrees[row] * degrees[column]) : degrees[row];
    }
  }
  return matrix;
}

struct LayerState {
  DenseTable neighbours;
  DenseTable bias;
  DenseTable root;  // Zero for a model without one.
  DenseTable input;
  DenseTable aggregated_input;
  DenseTable slope;  // Of the input, with respect to the previous layer's output.
};

}  // namespace

DenseTable operator*(const DenseTable& left, const DenseTable& right) {
  DenseTable product{left.rows, right.columns};
  for (Count row = 0; row < left.rows; ++row) {
    for (Count inner = 0; inner < left.columns; ++inner) {
      if (left(row, inner) == 0) continue;
      for (Count column = 0; column < right.columns; ++column) {
        product(row, column) += left(row, inner) * right(inner, column);
      }
    }
  }
  return product;
}

DenseTable operator+(DenseTable left, const DenseTable& right) {
  for (std::size_t at = 0; at < left.cells.size(); ++at) left.cells[at] += right.cells[at];
  return left;
}

DenseTable transpose(const DenseTable& table) {
  DenseTable flipped{table.columns, table.rows};
  for (Count i = 0; i < table.rows; ++i) {
    for (Count j = 0; j < table.columns; ++j) flipped(j, i) = table(i, j);
  }
  return flipped;
}

DenseTable feature_table(const NodeData& nodes) {
  DenseTable table{nodes.size(), width_of(nodes.features)};
  if (const auto* dense = std::get_if<DenseMatrix>(&nodes.features)) {
    table.cells.assign(dense->values.begin(), dense->values.end());
    return table;
  }
  const auto& sparse = std::get<SparseMatrix>(nodes.features);
  for (Count row = 0; row < table.rows; ++row) {
    for (Count at = sparse.offsets[row]; at < sparse.offsets[row + 1]; ++at) {
      table(row, sparse.indices[at]) = sparse.values[at];
    }
  }
  return table;
}

DenseModel::DenseModel(const WholeDataset& dataset, const Architecture& architecture,
                       const Regularisation& regularisation)
    : dataset_(dataset),
      architecture_(architecture),
      regularisation_(regularisation),
      adjacency_(normalised_adjacency(dataset, architecture.layers[0].type)) {}

DenseTable DenseModel::dropout_factors(Count site, Count epoch, Count columns) const {
  const Dropout dropout{
      site == 0 ? regularisation_.input_dropout : architecture_.layers[site - 1].dropout,
      derive_key(regularisation_.seed, SeedUse::dropout, epoch, site)};
  DenseTable factors{adjacency_.rows, columns};
  for (Count row = 0; row < factors.rows; ++row) {
    for (Count column = 0; column < columns; ++column) {
      factors(row, column) =
          dropout.keeps(dropout.row_key(row), column) ? 1 / (1.0 - dropout.rate) : 0;
    }
  }
  return factors;
}

double DenseModel::loss_of(DenseTable& logits) const {
  const NodeData& nodes = dataset_.nodes;
  double loss = 0;
  for (Count row = 0; row < logits.rows; ++row) {
    const double share =
        nodes.is_in(Split::train, row) ? ratio(1, nodes.count_in(Split::train)) : 0;
    double total = 0;
    for (Count column = 0; column < logits.columns; ++column)
      total += std::exp(logits(row, column));
    loss += share * (std::log(total) - logits(row, nodes.labels[row]));
    for (Count column = 0; column < logits.columns; ++column) {
      const double wanted = column == nodes.labels[row] ? 1 : 0;
      logits(row, column) = share * (std::exp(logits(row, column)) / total - wanted);
    }
  }
  return loss;
}

bool DenseModel::caches_input() const {
  return std::holds_alternative<DenseMatrix>(dataset_.nodes.features) &&
         regularisation_.input_dropout == 0;
}

bool DenseModel::aggregates_first(Count layer) const {
  if (layer == 0 && std::holds_alternative<SparseMatrix>(dataset_.nodes.features)) return false;
  return (layer == 0 && caches_input()) ||
         architecture_.inputs_of(layer) < architecture_.outputs_of(layer);
}

DenseResult DenseModel::run_epoch(const std::vector<float>& weights, Count epoch) {
  const bool has_root = architecture_.layers[0].type == "sage";
  const DenseTable ones{adjacency_.rows, 1, std::vector<double>(adjacency_.rows, 1)};
  auto next_weight = weights.begin();
  const auto take = [&](Count rows, Count columns) {
    next_weight += rows * columns;
    return DenseTable{rows, columns, {next_weight - rows * columns, next_weight}};
  };

  bool on_a_kink = false;
  std::vector<LayerState> layers(architecture_.depth());
  DenseTable values = feature_table(dataset_.nodes);
  for (Count index = 0; index < architecture_.depth(); ++index) {
    LayerState& layer = layers[index];
    const Count outputs = architecture_.outputs_of(index);
    layer.neighbours = take(outputs, values.columns);
    layer.bias = take(1, outputs);
    layer.root = has_root ? take(outputs, values.columns) : DenseTable{outputs, values.columns};
    layer.slope = dropout_factors(index, epoch, values.columns);
    for (std::size_t at = 0; index > 0 && at < values.cells.size(); ++at) {
      on_a_kink |= values.cells[at] != 0 && std::abs(values.cells[at]) < 3e-7;
      if (values.cells[at] <= 0) layer.slope.cells[at] = 0;
    }
    layer.input = times_each(values, layer.slope);
    if (aggregates_first(index)) {
      const bool cached = index == 0 && caches_input();
      layer.aggregated_input =
          cached ? adjacency_ * layer.input : aggregate(index, epoch, layer.input);
      values = layer.aggregated_input * transpose(layer.neighbours);
    } else {
      values = aggregate(index, epoch, layer.input * transpose(layer.neighbours));
    }
    values = values + layer.input * transpose(layer.root) + ones * layer.bias;
  }

  DenseResult result{.loss = loss_of(values), .on_a_kink = on_a_kink};
  const auto prepend = [&](const DenseTable& table) {
    result.gradients.insert(result.gradients.begin(), table.cells.begin(), table.cells.end());
  };
  for (Count index = architecture_.depth() - 1; index >= 0; --index) {
    const LayerState& layer = layers[index];
    const DenseTable spread = aggregate_back(index, epoch, values);
    if (has_root) prepend(transpose(values) * layer.input);
    prepend(transpose(ones) * values);
    prepend(aggregates_first(index) ? transpose(values) * layer.aggregated_input
                                    : transpose(spread) * layer.input);
    values = times_each(spread * layer.neighbours + values * layer.root, layer.slope);
  }
  return result;
}

}  // namespace halognn
