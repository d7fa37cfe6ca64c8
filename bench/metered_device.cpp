#include "bench/metered_device.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>

namespace halognn {

Matrix MeteredDevice::zero_matrix(Count rows, Count columns) {
  Matrix matrix = inner().zero_matrix(rows, columns);
  shapes_[matrix.id().id] = {rows, columns, static_cast<double>(rows * columns)};
  return matrix;
}

Matrix MeteredDevice::sparse_matrix(SparseMatrix matrix) {
  const Shape shape{matrix.rows(), matrix.columns, static_cast<double>(matrix.values.size()), true};
  Matrix placed = inner().sparse_matrix(std::move(matrix));
  shapes_[placed.id().id] = shape;
  return placed;
}

Floats MeteredDevice::floats(std::vector<float> values) {
  const Shape shape{.entries = static_cast<double>(values.size())};
  Floats placed = inner().floats(std::move(values));
  shapes_[placed.id().id] = shape;
  return placed;
}

Adjacency MeteredDevice::adjacency(ScaledEdges edges) {
  Shape shape;
  for (Count row = 0; row < edges.edges->rows(); ++row) {
    if (edges.destination_scale[row] != 0)
      shape.entries += static_cast<double>(edges.edges->degree(row));
  }
  Adjacency placed = inner().adjacency(std::move(edges));
  shapes_[placed.id().id] = shape;
  return placed;
}

Edges MeteredDevice::edge_set(EdgeSet edges) {
  const Shape shape{.entries = static_cast<double>(edges.incoming->size())};
  Edges placed = inner().edge_set(std::move(edges));
  shapes_[placed.id().id] = shape;
  return placed;
}

void MeteredDevice::submit(const Op& operation) {
  if (const auto* reshape = std::get_if<op::Reshape>(&operation)) {
    const auto [matrix, rows, columns, packed] = *reshape;
    shapes_[matrix.id] = {rows, columns, static_cast<double>(rows * columns), false, packed};
    return inner().submit(operation);
  }
  Measurement measured;
  if (counting_)
    measured = std::visit([this](const auto& alternative) { return this->work_of(alternative); },
                          operation);
  const Stopwatch clock;
  inner().submit(operation);
  inner().wait();
  measured.seconds = clock.seconds();
  operations_.push_back(measured);
}

double MeteredDevice::bytes_of(MatrixId matrix) const {
  if (!matrix) return 0;
  const Shape& shape = shapes_.at(matrix.id);
  // Its density is not known before it is written, so only its masks count.
  if (shape.packed) return shape.entries / CHAR_BIT;
  return shape.entries * static_cast<double>(shape.sparse
                                                 ? Count{sizeof(float) + sizeof(std::int32_t)}
                                                 : entry_bytes(precision()));
}

double MeteredDevice::density_of(MatrixId matrix) const {
  const Shape& shape = shapes_.at(matrix.id);
  const Count cells = shape.rows * shape.columns;
  if (shape.sparse) return shape.entries / static_cast<double>(cells);
  std::vector<float> values(cells);
  inner().download(matrix, values);
  return 1 - ratio(std::count(values.begin(), values.end(), 0.0F), cells);
}

Measurement MeteredDevice::pass(const char* name, MatrixId matrix, int crossings) const {
  return {fmt::format("{} {}", name, width_of(matrix)), 0, 0, crossings * bytes_of(matrix)};
}

Measurement MeteredDevice::work_of(const op::Aggregate& op) {
  const double edges = shapes_.at(op.adjacency.id).entries;
  Measurement work = pass("aggregate", op.output, op.accumulate ? 3 : 2);
  work.flops = 2 * edges * static_cast<double>(width_of(op.output));
  work.bytes += edges * sizeof(LocalId);
  return work;
}

Measurement MeteredDevice::work_of(const op::WalkMessages& op) {
  constexpr std::array names{"messages", "ties", "source gradient", "edge gradient"};
  const auto& walk = op.walk;
  const double edges = shapes_.at(op.edges.id).entries;
  const Count width = width_of(walk.result ? walk.result : walk.output_gradient);
  Measurement work{fmt::format("{} {}", names.at(static_cast<std::size_t>(walk.rule.step)), width),
                   0, 2 * edges * static_cast<double>(width),
                   edges * static_cast<double>(sizeof(LocalId) + walk.heads * sizeof(float))};
  for (const MatrixId matrix :
       {walk.sources, walk.edge_vectors, walk.extremes, walk.output_gradient, walk.result})
    work.bytes += bytes_of(matrix);
  return work;
}

Measurement MeteredDevice::work_of(const op::WalkAttention& op) {
  constexpr std::array names{"attention",        "merge attention",     "weigh attention",
                             "settle attention", "attention by target", "attention by source"};
  const auto& walk = op.walk;
  const double edges = walk.step == AttentionStep::settle ? 0 : shapes_.at(op.edges.id).entries;
  Measurement work = pass(names.at(static_cast<std::size_t>(walk.step)), walk.values, 1);
  work.flops = 2 * edges * static_cast<double>(width_of(walk.values));
  work.bytes += edges * sizeof(LocalId);
  for (const MatrixId matrix : {walk.source_terms, walk.destination_terms, walk.statistics,
                                walk.output_gradient, walk.result, walk.side_result})
    work.bytes += bytes_of(matrix);
  return work;
}

Measurement MeteredDevice::work_of(const op::Linear& op) {
  const Count outputs = width_of(op.addend ? op.addend : op.output);
  Measurement work{.bytes = bytes_of(op.addend) +
                            bytes_of(op.output) * ratio(outputs, width_of(op.output))};
  std::vector<Count> widths;
  for (const auto& [input, weight] : op.terms) {
    work.flops +=
        2 * density_of(input) * static_cast<double>(shapes_.at(input.id).rows * weight.size);
    work.bytes += bytes_of(input);
    widths.push_back(width_of(input));
  }
  work.name = fmt::format("product {} -> {}", fmt::join(widths, " + "), outputs);
  return work;
}

Measurement MeteredDevice::work_of(const op::LinearGradient& op) {
  Measurement work{.bytes = bytes_of(op.input) * (op.addend ? 3 : op.input_gradient ? 2 : 1)};
  const double input_density = density_of(op.input);
  std::vector<Count> widths;
  for (const auto& term : op.terms) {
    const double gradient_density = density_of(term.output_gradient);
    const double sparser = std::min(input_density, gradient_density);
    const double back = !op.input_gradient ? 0 : op.relu_scale != 0 ? sparser : gradient_density;
    work.flops +=
        2 * (sparser + back) * static_cast<double>(shapes_.at(op.input.id).rows * term.weight.size);
    work.bytes += bytes_of(term.output_gradient);
    widths.push_back(width_of(term.output_gradient));
  }
  work.name = fmt::format("gradients {} <- {}", width_of(op.input), fmt::join(widths, " + "));
  return work;
}

Measurement MeteredDevice::work_of(const op::AdamStep& op) {
  constexpr int crossings = 7;  // It reads four arrays, and writes three.
  return {"Adam", 0, 0, crossings * shapes_.at(op.weights.id).entries * sizeof(float)};
}

}  // namespace halognn
