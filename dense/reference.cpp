#include "dense/reference.h"

namespace halognn {
namespace {

double finished(const Epilogue& epilogue, Count row, Count column, double value) {
  if (!epilogue.bias.empty()) value += epilogue.bias[column];
  if (epilogue.activation.relu && value < 0) value = 0;
  const Dropout& dropout = epilogue.activation.dropout;
  if (!dropout.active()) return value;
  const bool kept = dropout.keeps(dropout.row_key(epilogue.dataset_rows[row]), column);
  return kept ? value * dropout.kept_scale() : 0;
}

void set_weight_gradient(const SlabMatrix& input, const GradientTerm& term) {
  for (Count out = 0; out < term.output_gradient.columns; ++out) {
    for (Count in = 0; in < input.columns; ++in) {
      double sum = 0;
      for (Count row = 0; row < input.rows; ++row) {
        sum += double{term.output_gradient.at(row, out)} * input.at(row, in);
      }
      term.weight_gradient[out * input.columns + in] = static_cast<float>(sum);
    }
  }
}

}  // namespace

void linear_reference(const LinearJob& job) {
  for (Count row = 0; row < job.output.rows; ++row) {
    for (Count out = 0; out < job.output.columns; ++out) {
      double sum = 0;
      for (const auto& [input, weight] : job.terms) {
        for (Count in = 0; in < input.columns; ++in) {
          sum += double{input.at(row, in)} * weight[out * input.columns + in];
        }
      }
      job.output.set(row, out, static_cast<float>(finished(job.epilogue, row, out, sum)));
    }
  }
}

void linear_gradient_reference(const LinearGradientJob& job) {
  for (const GradientTerm& term : job.terms) set_weight_gradient(job.input, term);
  for (Count row = 0; row < job.input.rows; ++row) {
    for (Count in = 0; in < job.input_gradient.columns; ++in) {
      double sum = job.addend.columns > 0 ? job.addend.at(row, in) : 0;
      for (const GradientTerm& term : job.terms) {
        for (Count out = 0; out < term.output_gradient.columns; ++out) {
          sum +=
              double{term.output_gradient.at(row, out)} * term.weight[out * job.input.columns + in];
        }
      }
      if (job.relu_scale != 0) sum = job.input.at(row, in) > 0 ? sum * job.relu_scale : 0;
      job.input_gradient.set(row, in, static_cast<float>(sum));
    }
  }
}

}  // namespace halognn
