#include "bench/kernel_times.h"

#include <fmt/format.h>

#include "aggregate/cpu/simd.h"
#include "aggregate/cpu/xsmm.h"
#include "base/owned_matrix.h"
#include "base/shared_tasks.h"
#include "bench/plain_loop.h"
#include "dense/cpu/short_products.h"
#include "dense/cpu/tiled_products.h"

namespace halognn {
namespace {

OwnedMatrix random_rows(Count rows, Count columns, double density,
                        Precision precision = Precision::fp32) {
  OwnedMatrix matrix(rows, columns, precision);
  share_rows(rows, 1024, [&](Count first, Count end) {
    Random random(first);
    for (Count row = first; row < end; ++row) {
      for (Count column = 0; column < columns; ++column) {
        const double draw = random.uniform();
        matrix.view().set(row, column, static_cast<float>(draw < density ? 1 - draw : 0));
      }
    }
  });
  return matrix;
}

}  // namespace

std::vector<Measurement> time_aggregations(const Csr& ordered, const Csr& as_given, Count width,
                                           int repeats) {
  std::vector<Measurement> rows;
  for (const Precision precision : {Precision::fp32, Precision::mixed}) {
    const OwnedMatrix input = random_rows(ordered.rows(), width, 1, precision);
    const OwnedMatrix output(ordered.rows(), width, precision);
    const Count bytes = 2 * ordered.rows() * width * entry_bytes(precision) +
                        ordered.size() * Count{sizeof(LocalId)};
    const auto measure = [&](const char* name, AggregationKernel kernel, const Csr& edges,
                             Count source_blocks = 0) {
      if (kernel == nullptr) return;
      const Aggregation job{.adjacency = &edges,
                            .input = input.view(),
                            .output = output.view(),
                            .source_blocks = source_blocks};
      rows.push_back({name, median_seconds(repeats, [&] { kernel(job); }),
                      static_cast<double>(2 * edges.size() * width), static_cast<double>(bytes)});
    };
    if (precision == Precision::mixed) {
      measure("simd, 16-bit rows", aggregate_simd, ordered);
      continue;
    }
    measure("xsmm, in the dataset's order", xsmm_kernel(), as_given);
    measure("xsmm", xsmm_kernel(), ordered);
    measure("simd, in the dataset's order", aggregate_simd, as_given);
    measure("simd, 1 source block", aggregate_simd, ordered, 1);
    measure("simd, 8 source blocks", aggregate_simd, ordered, 8);
    measure("simd", aggregate_simd, ordered);
  }
  return rows;
}

std::vector<Measurement> time_ablations(const Csr& ordered, const Csr& as_given, Count width,
                                        int repeats) {
  const Count entries = ordered.rows() * width;
  std::vector<Measurement> rows;
  const auto measure = [&](const std::string& name, const std::function<void()>& work) {
    rows.push_back({name, median_seconds(repeats, work),
                    static_cast<double>(2 * ordered.size() * width),
                    static_cast<double>((2 * entries + ordered.size()) * Count{sizeof(float)})});
  };
  const std::vector<float> plain_input(entries, 1);
  std::vector<float> plain_output(entries);
  const auto plain = [&](const std::string& name, RowSchedule schedule, Count blocks) {
    measure(name, [&] {
      sum_by_plain_loop(as_given, plain_input, plain_output, width, schedule, blocks);
    });
  };
  const OwnedMatrix input = random_rows(ordered.rows(), width, 1);
  const OwnedMatrix output(ordered.rows(), width);
  plain("plain loop", RowSchedule::fixed, 1);
  for (Count blocks = 1; blocks <= 64; blocks *= 2)
    plain(fmt::format("plain loop, {} source block(s)", blocks), RowSchedule::dynamic, blocks);
  for (Count blocks = 1; blocks <= 64; blocks *= 2) {
    measure(fmt::format("simd, {} source block(s)", blocks), [&] {
      aggregate_simd({.adjacency = &ordered,
                      .input = input.view(),
                      .output = output.view(),
                      .source_blocks = blocks});
    });
  }
  return rows;
}

std::vector<Measurement> time_products(Count rows, Count width, int repeats) {
  const OwnedMatrix gradient = random_rows(rows, width, 1);
  const OwnedMatrix result(rows, width);
  const std::vector<float> weight(width * width, 0.5F);
  std::vector<float> weight_gradient(weight.size());
  std::vector<Measurement> measured;
  for (const double density : {1.0, 0.5, 0.25}) {
    const OwnedMatrix input = random_rows(rows, width, density);
    const LinearJob forward{{{input.view(), weight}}, result.view()};
    const LinearGradientJob backward{
        input.view(), {{gradient.view(), weight, weight_gradient}}, result.view(), 1};
    const auto measure = [&](const std::string& name, const std::function<void()>& work) {
      const auto entries = static_cast<double>(rows * width);
      measured.push_back({name, median_seconds(repeats, work),
                          3 * 2 * entries * density * static_cast<double>(width),
                          5 * entries * sizeof(float)});
    };
    const auto tiled = [&](Skip skip) {
      linear_tiled(forward, {skip});
      linear_gradient_tiled(backward, {skip});
    };
    if (density == 1) {
      measure("tiled", [&] { tiled(Skip::nothing); });
      if (!has_short_products()) continue;
      measure("oneDNN, in bfloat16", [&] {
        linear_short(forward);
        linear_gradient_short(backward);
      });
    } else {
      measure(fmt::format("tiled, skipping {:.0f}% zeros", 100 * (1 - density)),
              [&] { tiled(Skip::input_zeros); });
    }
  }
  return measured;
}

}  // namespace halognn
